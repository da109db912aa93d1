// The threads page: the list, or the thread that the address names.
"use strict";

const threads = { parts: [], catalogue: [], listLink: "#" };

async function loadThreads({ parts }) {
  threads.parts = parts;
  threads.catalogue = (await Promise.all(parts.map((part) => loadPayload(part.catalogue)))).flat();
}

startPage(loadThreads, async (state) => {
  if (!state.thread) {
    threads.listLink = linkTo(state);
    return showView(() => listView(threads.catalogue, state));
  }
  const position = threads.catalogue.findIndex(
    (listing) => listing.id === state.thread && listing.site === state.site,
  );
  await showView(async () =>
    position < 0
      ? [
          el("h1", "No such thread"),
          el("p", "It is not in this report. ", el("a", { href: "#" }, "See all threads"), "."),
        ]
      : threadView(await loadRow(threads.parts, position), state, threads.listLink),
  );
  const target = document.getElementById("target");
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "center" });
});
