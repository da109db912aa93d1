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

/** Fills the page with what `build` gives, unless a later view overtook it. The keyboard keeps its place. */
async function showView(build) {
  const mine = ++latestView;
  const contents = await build();
  if (mine !== latestView) return;
  const main = document.querySelector("main");
  const focused = main.contains(document.activeElement) ? document.activeElement.id : null;
  main.replaceChildren(fill(document.createDocumentFragment(), [contents]));
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · chaintree`;
  if (focused === null) return;
  const control = document.getElementById(focused);
  if (control) return control.focus({ preventScroll: true });
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}
