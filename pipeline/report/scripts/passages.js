// The passages of a review behind a figure. pipeline/answers/quotes.py is the terminal's copy.
// Stored spans count code points, and JavaScript's strings count UTF-16 units, so texts are split into arrays.
"use strict";

const SIDES = ["praise", "complaint"];
const OVERALL = "overall:overall";
const CONTEXT = 90;
const OPENING = 300;

/** {spans, marks}: the stretches to quote, and [start, end, mark] for what to mark in them. */
function opinionSpans(review, subject, side) {
  const about = review.mentions
    .map(([side, term, topic, sentence, aspect, opinion]) => ({
      side,
      term,
      topic,
      sentence,
      aspect,
      opinion,
    }))
    .filter((mention) => [OVERALL, `term:${mention.term}`, `topic:${mention.topic}`].includes(subject));
  const agreeing = about.filter((mention) => SIDES[mention.side] === side);
  const mentions = agreeing.length ? agreeing : about;
  return {
    spans: mentions.map((mention) => mention.sentence),
    marks: [
      ...mentions.filter((mention) => mention.aspect).map((mention) => [...mention.aspect, "aspect"]),
      ...mentions
        .filter((mention) => mention.opinion)
        .map((mention) => [...mention.opinion, SIDES[mention.side]]),
    ],
  };
}

function keywordSpans(review, query) {
  const marks = [];
  let [unit, point] = [0, 0];
  for (const found of review.text.matchAll(WORD)) {
    if (!hasKeyword(query, found[0])) continue;
    point += [...review.text.slice(unit, found.index)].length;
    unit = found.index;
    marks.push([point, point + [...found[0]].length, "keyword"]);
  }
  const letters = [...review.text];
  return { spans: marks.map(([start, end]) => wholeWords(letters, start - CONTEXT, end + CONTEXT)), marks };
}

function keywordSummaries(review, query) {
  return review.summaries.filter((summary) => hasKeyword(query, summary));
}

function wholeWords(letters, start, end) {
  start = start <= 0 ? 0 : start + letters.slice(start, start + CONTEXT).indexOf(" ") + 1;
  if (end >= letters.length) return [start, letters.length];
  const space = letters.slice(end - CONTEXT, end).lastIndexOf(" ");
  return [start, space < 0 ? end : end - CONTEXT + space];
}

/** A list of {text, mark} pieces for each stretch. */
function passagesOf(text, { spans, marks }) {
  const letters = [...text];
  const joined = [];
  for (const [start, end] of spans.length
    ? [...spans].sort((a, b) => a[0] - b[0])
    : [wholeWords(letters, 0, OPENING)]) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  const painted = letters.map(() => "");
  for (const [start, end, mark] of marks) painted.fill(mark, start, end);
  return joined.map(([start, end]) => {
    const pieces = [];
    for (let at = start; at < end; at++) {
      if (pieces.at(-1)?.mark !== painted[at]) pieces.push({ text: "", mark: painted[at] });
      pieces.at(-1).text += letters[at];
    }
    return pieces;
  });
}
