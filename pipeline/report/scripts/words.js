// Search words. pipeline/answers/words.py explains the rules; a test holds both equal.
"use strict";

const WORD = /[\p{L}\p{N}]+/gu;
const QUERY_WORD = /[\p{L}\p{N}]+\*?/gu;

function parseQuery(text) {
  return text
    .toLowerCase()
    .split(",")
    .map((piece) => piece.match(QUERY_WORD))
    .filter(Boolean);
}

function keywordMatches(keyword, word) {
  if (keyword.endsWith("*")) return word.startsWith(keyword.slice(0, -1));
  if (word === keyword || word === keyword + (/(s|x|ch|sh)$/.test(keyword) ? "es" : "s")) return true;
  return keyword.length > 3 && keyword === `${word}s` && !word.endsWith("s");
}

const wordsOf = (text) => text.toLowerCase().match(WORD) ?? [];
const hasKeyword = (query, text) =>
  wordsOf(text).some((word) => query.flat().some((keyword) => keywordMatches(keyword, word)));

/** Whether the query spells out this name, word for word. */
function spells(query, name) {
  const words = wordsOf(name);
  return query.some(
    (keywords) =>
      keywords.length === words.length && keywords.every((keyword, at) => keywordMatches(keyword, words[at])),
  );
}
