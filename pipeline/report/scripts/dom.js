// Builds elements. A string always becomes a text node, so nothing that people wrote is read as markup.
"use strict";

/** el("a.figure.praise", {href}, "text", child, [more]). Attributes are optional; null and false are skipped. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, rest);
}

function svg(tag, ...rest) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), rest);
}

function fill(element, contents) {
  for (const item of contents.flat(Infinity)) {
    if (item === null || item === undefined || item === false || item === "") continue;
    if (item.constructor !== Object) {
      element.append(item);
      continue;
    }
    for (const [name, value] of Object.entries(item)) {
      if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
      else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
    }
  }
  return element;
}

function table(selector, headings, ...bodies) {
  const head = el(
    "thead",
    el(
      "tr",
      headings.map((heading) => el("th", { scope: "col" }, heading)),
    ),
  );
  return el(selector, head, bodies);
}

function tableRow(heading, ...cells) {
  return el(
    "tr",
    el("th", { scope: "row" }, heading),
    cells.map((cell) => el("td", cell)),
  );
}

/** The address was checked when the data was written. */
function sourceLink(url) {
  return url && el("a", { href: url, rel: "noreferrer" }, "source");
}

function notice(...contents) {
  return el("p.notice", { role: "status" }, contents);
}
