// All that a page shows follows from the part of its address after the #, so any view can be linked to.
"use strict";

const parseState = (text) => Object.fromEntries(new URLSearchParams(text));
const currentState = () => parseState(location.hash.slice(1));

function stateText(state) {
  const given = Object.entries(state).filter(
    ([, value]) => value !== null && value !== undefined && value !== "",
  );
  return new URLSearchParams(given).toString();
}

const linkTo = (state) => `#${stateText(state)}`;
const linkWith = (changes) => linkTo({ ...currentState(), ...changes });

function change(changes) {
  location.hash = linkWith(changes);
}

/** Loads the page's contents, hands them to `prepare`, and calls `show(state)` now and on each change. */
async function startPage(prepare, show) {
  const main = document.querySelector("main");
  let pending = 0;
  async function patiently(work) {
    main.setAttribute("aria-busy", ++pending > 0);
    try {
      await work();
    } catch (error) {
      main.replaceChildren(notice(error.message));
    } finally {
      main.setAttribute("aria-busy", --pending > 0);
    }
  }
  await patiently(async () => {
    await prepare(await loadPayload(document.body.dataset.contents));
    addEventListener("hashchange", () => patiently(() => show(currentState())));
    await show(currentState());
  });
}

let latestView = 0;

/** Fills the page with what `build` gives, and says so, unless a later view overtook it. */
async function showView(build) {
  const mine = ++latestView;
  const contents = await build();
  if (mine !== latestView) return false;
  const main = document.querySelector("main");
  const [isFirst, focused] = [!main.querySelector("h1"), document.activeElement.id];
  main.replaceChildren(fill(document.createDocumentFragment(), [contents]));
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · chaintree`;
  // The keyboard stays on the control that was used; after a link, it starts again from the top.
  const control = focused && document.getElementById(focused);
  if (control) control.focus({ preventScroll: true });
  else if (!isFirst) {
    fill(heading, [{ tabindex: -1 }]).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  return true;
}
