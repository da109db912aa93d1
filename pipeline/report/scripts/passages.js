// The passages of a review behind a figure. pipeline/answers/quotes.py is the terminal's copy.
// Stored spans count code points, and JavaScript's strings count UTF-16 units, so texts are split into arrays.
"use strict";

const SIDES = ["praise", "complaint"];
const OVERALL = "overall:overall";
const CONTEXT = 160;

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
  return { spans: marks.map(([start, end]) => around(letters, start, end)), marks };
}

function keywordSummaries(review, query) {
  return review.summaries.filter((summary) => hasKeyword(query, summary));
}

function around(letters, start, end) {
  const [first, last] = [Math.max(0, start - CONTEXT), Math.min(letters.length, end + CONTEXT)];
  const spaces = [];
  for (let at = first + 1; at < last; at++) if (" \n".includes(letters[at])) spaces.push(at);
  const stops = spaces.filter((at) => letters[at] === "\n" || ".!?".includes(letters[at - 1]));
  const before = stops.findLast((at) => at < start) ?? spaces.find((at) => first > 0 && at < start);
  const after = stops.find((at) => at >= end) ?? spaces.findLast((at) => last < letters.length && at >= end);
  return [before === undefined ? first : before + 1, after ?? last];
}

/** A list of {text, mark} pieces for each stretch. */
function passagesOf(text, { spans, marks }) {
  const letters = [...text];
  const joined = [];
  for (const [start, end] of spans.length
    ? [...spans].sort((a, b) => a[0] - b[0])
    : [around(letters, 0, 0)]) {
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

const wholePassage = (text, { marks }) => passagesOf(text, { spans: [[0, [...text].length]], marks });
