// One comment, shaded by its probability.
"use strict";

/** The text, cut between words if it is well over this length. */
function shortened(text, length) {
  if (text.length < length + 100) return text;
  return `${[...text]
    .slice(0, length)
    .join("")
    .replace(/\s\S{0,30}$/, "")}…`;
}

/** `brief`, with a button for the rest if that is not all. */
function expandingText(whole, brief = shortened(whole, 700)) {
  if (!whole.trim()) return el("p.reasons", "(no text)");
  const cut = brief !== whole && brief.endsWith("…");
  const text = el("span", cut ? brief : whole);
  const toggle = el("button.link", { type: "button", "aria-expanded": "false" }, "more");
  toggle.onclick = () => {
    const open = toggle.getAttribute("aria-expanded") === "false";
    [text.textContent, toggle.textContent] = open ? [whole, "less"] : [brief, "more"];
    toggle.setAttribute("aria-expanded", open);
  };
  return el("p.text", { dir: "auto" }, text, cut && [" ", toggle]);
}

function commentByline(comment, ...more) {
  return el(
    "p.byline",
    comment.author && el("bdi.author", comment.author),
    comment.created && el("span", { title: comment.created }, comment.created.slice(0, 10)),
    comment.probability !== null && [
      el(comment.good ? "strong" : "span", `probability ${chance(comment.probability)}`),
      el("span", `merit ${signed(comment.merit.toFixed(2))}`),
    ],
    comment.class && el("span", `likely ${comment.class}`),
    comment.score !== null && el("span", `score ${comment.score}`),
    sourceLink(comment.url),
    more,
  );
}

function commentItem(comment, ...contents) {
  return el("li.comment", { style: `--shade: ${comment.probability}` }, contents);
}

const reasonsOf = (comment) =>
  comment.reasons?.length > 0 && el("p.reasons", `Why: ${comment.reasons.join("; ")}`);

/** Entries of a digest, or of the overlooked comments. */
function entryList(thread, entries) {
  const item = (entry) => {
    const comment = thread.comments[entry.position];
    return commentItem(
      comment,
      entry.parent_text && el("p.answers", "In reply to ", el("bdi", entry.parent_text)),
      expandingText(comment.text, entry.text),
      commentByline(
        comment,
        el("a", { href: linkWith({ view: "tree", comment: comment.id }) }, "in context"),
      ),
      reasonsOf(comment),
    );
  };
  return el("ol.comments", entries.map(item));
}
