// The quotes behind a figure, in a panel over the page.
// A selector is a state with any of: a car's fields, others, period, about with side, search, beside.
"use strict";

const QUOTES = 20;
const BRIEF_PASSAGES = 6;
const MOST_PIECES = 2000; // A browser takes minutes to lay out the marks of a megabyte.

function marked(passages) {
  const piece = ({ text, mark }) => (mark ? el(`mark.${mark}`, text) : text);
  return passages.map((pieces, place) => [
    place > 0 && el("span.gap", " … "),
    pieces.slice(0, MOST_PIECES).map(piece),
    pieces
      .slice(MOST_PIECES)
      .map(({ text }) => text)
      .join(""),
  ]);
}

function reviewByline(review, ...more) {
  const car = carOf(review.make, review.model, review.year);
  return el(
    "p.byline",
    CAR_FIELDS.some((field) => car[field]) && el("bdi", carName(car)),
    review.date && el("span", review.date),
    review.rating !== undefined && el("span", counted(review.rating, "star")),
    review.author && el("bdi", review.author),
    sourceLink(review.url),
    more,
  );
}

/** `brief` is what shows until the whole review is asked for. */
function quoteItem(review, found, brief = marked(passagesOf(review.text, found).slice(0, BRIEF_PASSAGES))) {
  const quote = el("blockquote", { dir: "auto" }, brief);
  const short = [...quote.childNodes];
  const toggle = el("button.link", { type: "button", "aria-expanded": "false" }, "whole review");
  toggle.onclick = () => {
    const whole = toggle.getAttribute("aria-expanded") === "false";
    const passages = wholePassage(review.text, found);
    quote.replaceChildren();
    fill(quote, whole ? [review.title && el("strong.title", review.title), marked(passages)] : short);
    toggle.setAttribute("aria-expanded", whole);
    toggle.textContent = whole ? "less" : "whole review";
  };
  return el("li.quote", quote, reviewByline(review, toggle));
}

async function quoteList(selection, render) {
  const list = el("ul.quotes");
  const more = await paged(list, newestFirst(selection), QUOTES, async (at) =>
    render(await loadRow(reviews.contents.parts, at)),
  );
  return [list, more];
}

/** {title, selection, find}, where find(review) gives the spans to quote. */
function quotesSelected(selector) {
  if (selector.beside) {
    const { search, companions } = reviews.contents;
    const query = [...parseQuery(search), [selector.beside]];
    return {
      title: `“${selector.beside}” beside “${search}”`,
      selection: new Map(companions).get(selector.beside) ?? [],
      find: (review) => {
        const { marks } = keywordSpans(review, query);
        return { spans: keywordSpans(review, parseQuery(search)).spans, marks };
      },
    };
  }
  const [car, subject, side] = [carIn(selector), subjectIn(selector), sideIn(selector)];
  let among = selector.others ? ofOtherCars(car, selector.others) : ofCar(car);
  if (selector.period) among = inPeriod(among, selector.period);
  const whose = `${selector.others ? "other than " : ""}${carName(car)}${selector.period ? `, written in ${selector.period}` : ""}`;
  return {
    title: `${SIDE_NAMES[side]} ${aboutSubject(subject)}: ${whose}`,
    selection: saying(among, subject, side),
    find: (review) => opinionSpans(review, subject, side),
  };
}

const panel = el("dialog.panel", { "aria-labelledby": "panel-title" });
panel.onclose = () => {
  if (!panel.open && currentState().quotes) location.replace(linkWith({ quotes: null }));
};
panel.onclick = (event) => event.target === panel && panel.close();
document.body.append(panel);

async function showQuotes(text) {
  if (!text) return panel.close();
  const { title, selection, find } = quotesSelected(parseState(text));
  const list = await quoteList(selection, (review) => quoteItem(review, find(review)));
  if (currentState().quotes !== text) return;
  const heading = el(
    "div",
    el("h2", { id: "panel-title" }, title),
    el("p.aside", `${counted(selection.length, "review")}, newest first`),
  );
  const close = el("button", { type: "button", onclick: () => panel.close() }, "Close");
  panel.replaceChildren(el("div", el("header", heading, close), list));
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
}
