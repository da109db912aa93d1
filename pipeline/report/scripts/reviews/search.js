// The view that searches the reviews' words.
"use strict";

async function searchView(state) {
  const [car, text] = [carIn(state), state.search ?? ""];
  const shows = { quotes: "Quotes", summaries: "Nouns and adjectives" };
  const show = oneOf(state.show, shows);
  const query = parseQuery(text);
  const top = [
    el("h1", "Search the reviews"),
    el(
      "div.controls",
      searchBox("Words", text, reviews.contents.search),
      carPicker(car),
      choice("show", "Show", show, Object.entries(shows)),
    ),
    el(
      "p.aside",
      "A review must hold every word, or its plural. ",
      el("code", "jerk*"),
      " finds jerks and jerky, and ",
      el("code", "transmission, gearbox"),
      " finds either.",
    ),
  ];
  if (!query.length) return top;

  const among = ofCar(car);
  const selection = await matching(among, query);
  const share = { reviews: selection.length, total: among.length };
  const summarised = (review) => {
    const summary = {
      text: keywordSummaries(review, query).join(" · ") || "(not a noun or an adjective here)",
    };
    return marked(wholePassage(summary.text, keywordSpans(summary, query)));
  };
  const render = (review) =>
    quoteItem(review, keywordSpans(review, query), show === "summaries" ? summarised(review) : undefined);
  const subjects = figuresBySubject(among).filter(
    ({ subject }) => subject !== OVERALL && spells(query, nameOf(subject)),
  );
  return [
    top,
    el(
      "p.answer",
      { role: "status" },
      el("strong", counted(share.reviews, "review")),
      ` of ${grouped(share.total)}`,
      share.reviews > 0 && el("span.aside", ` · ${percent(valueOfShare(share))} (${intervalText(share)})`),
    ),
    await figureTable("Opinions on", subjects, ({ subject }) => [el("span.subject", nameOf(subject)), car]),
    await quoteList(selection, render),
  ];
}
