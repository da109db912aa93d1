// One thread: its opening post, then its digest, its tree or its overlooked comments.
"use strict";

function digestView(thread) {
  return thread.digest.length
    ? entryList(thread, thread.digest)
    : notice("This thread has no comments to read yet.");
}

function overlookedView(thread) {
  if (!thread.overlooked.length)
    return notice("Voters overlooked nothing here, as far as the model can tell.");
  return [
    el(
      "p.aside",
      "Voters did not rate these good, yet each has more merit than three in four of those that they did.",
    ),
    entryList(thread, thread.overlooked),
  ];
}

function threadView(thread, state, backLink) {
  const [opening, ...comments] = thread.comments;
  const labels = { digest: "Digest", tree: `All ${counted(comments.length, "comment")}` };
  if (comments.some((comment) => comment.label !== null))
    labels.overlooked = `Overlooked (${thread.overlooked.length})`;
  const view = oneOf(state.view, labels);
  return [
    el("p.back", el("a", { href: backLink }, "← All threads")),
    el("h1.title", { dir: "auto" }, thread.title),
    el(
      "div.opening",
      opening.text?.trim() && expandingText(opening.text, shortened(opening.text, 320)),
      commentByline({ ...opening, url: opening.url ?? thread.url }, el("bdi", thread.site)),
    ),
    thread.complete === false && notice("Only part of this thread was gathered."),
    tabs(labels, view, (name) => linkTo({ site: thread.site, thread: thread.thread_id, view: name })),
    { digest: digestView, tree: treeView, overlooked: overlookedView }[view](thread, state),
  ];
}
