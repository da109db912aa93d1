// A thread as a folding tree. It is a flat list, drawn a page at a time: threads run thousands deep and wide.
"use strict";

const TREE_PAGE = 150;
const REPLY_ORDERS = { probability: "Probability", merit: "Merit", time: "Time" };
const TREE_SHOWS = { all: "Every comment", good: "Likely good, with parents", top: "Top level, folded" };

/** Nodes in reading order: {comment, depth, parent, size}, where size counts the node and all below it. */
function readingOrder(comments, order, onlyGood) {
  const nodes = new Map(
    comments.map((comment) => [comment.id, { comment, replies: [], size: 1, depth: -1 }]),
  );
  const root = nodes.get(comments[0].id);
  // Parents come before their children, so going backwards finishes a node before its parent.
  for (const node of [...nodes.values()].reverse()) {
    if (node === root || (onlyGood && !node.comment.good && node.size === 1)) continue;
    node.parent = nodes.get(node.comment.parent_id) ?? root;
    node.parent.replies.push(node);
    node.parent.size += node.size;
  }
  const later = ({ comment: a }, { comment: b }) => (a.created > b.created) - (a.created < b.created);
  const compare = order === "time" ? later : (a, b) => b.comment[order] - a.comment[order];
  const [ordered, waiting] = [[], [root]];
  while (waiting.length) {
    const node = waiting.pop();
    ordered.push(node);
    for (const reply of node.replies.reverse().sort(compare).reverse()) {
      reply.depth = node.depth + 1;
      waiting.push(reply);
    }
  }
  return ordered.slice(1);
}

function treeView(thread, state) {
  const [order, show] = [oneOf(state.order, REPLY_ORDERS), oneOf(state.show, TREE_SHOWS)];
  const nodes = readingOrder(thread.comments, order, show === "good");
  const target = nodes.find((node) => node.comment.id === state.comment);
  const folded = new Set(show === "top" ? nodes.filter((node) => node.depth === 0) : []);
  const list = el("ol.comments.tree");
  const [earlier, more] = ["Show earlier comments", "Show more"].map((label) =>
    el("button.more", { type: "button" }, label),
  );
  let start = Math.max(0, nodes.indexOf(target) - TREE_PAGE / 3);
  let length = TREE_PAGE;

  function draw() {
    const shown = [];
    let at = start;
    for (; at < nodes.length && shown.length < length; at += folded.has(nodes[at]) ? nodes[at].size : 1) {
      shown.push((nodes[at].item ??= itemOf(nodes[at])));
    }
    // Items that stay are not touched, so they keep the keyboard's focus and the page does not jump.
    const staying = new Set(shown);
    for (const item of [...list.children]) if (!staying.has(item)) item.remove();
    shown.forEach(
      (item, place) => item.parentNode || (place ? shown[place - 1].after(item) : list.prepend(item)),
    );
    [earlier.hidden, more.hidden] = [start === 0, at >= nodes.length];
  }

  function itemOf(node) {
    const { comment, depth, size } = node;
    const fold = el("button.link.fold", { type: "button" });
    const label = () => {
      fold.setAttribute("aria-expanded", !folded.has(node));
      fold.textContent = `${folded.has(node) ? "show" : "hide"} ${grouped(size - 1)} ${size === 2 ? "reply" : "replies"}`;
    };
    fold.onclick = () => {
      if (!folded.delete(node)) folded.add(node);
      label();
      draw();
    };
    label();
    const parent =
      depth > 0 && el("a", { href: linkWith({ comment: node.parent.comment.id, show: null }) }, "parent");
    const item = commentItem(
      comment,
      expandingText(comment.text ?? ""),
      commentByline(comment, parent, size > 1 && fold),
    );
    item.style.setProperty("--depth", depth);
    item.title = (comment.reasons ?? []).join("; ");
    return fill(item, [{ "aria-level": depth + 1 }, node === target && { id: "target", tabindex: -1 }]);
  }

  function extend(back) {
    const last = list.lastElementChild;
    start -= back;
    length += back || TREE_PAGE;
    draw();
    fill(back ? nodes[start + back].item : last, [{ tabindex: -1 }]).focus({ preventScroll: !back });
  }
  earlier.onclick = () => extend(Math.min(start, TREE_PAGE));
  more.onclick = () => extend(0);
  draw();

  const pick = (name) => (value) => change({ [name]: value, comment: null });
  return [
    el(
      "div.controls",
      choice("order", "Order replies by", order, Object.entries(REPLY_ORDERS), pick("order")),
      choice("show", "Show", show, Object.entries(TREE_SHOWS), pick("show")),
      el("p.legend", "less likely", el("span"), "more likely to be rated good"),
    ),
    nodes.length ? [earlier, list, more] : notice("There are no such comments."),
  ];
}
