// Search words. pipeline/answers/words.py explains the rules; a test holds both equal.
"use strict";

const WORD = /[\p{L}\p{N}]+/gu;
const QUERY_WORD = /[\p{L}\p{N}]+\*?/gu;

function parseQuery(text) {
  return text.toLowerCase().split(",").map((piece) => piece.match(QUERY_WORD)).filter(Boolean);
}

function keywordMatches(keyword, word) {
  if (keyword.endsWith("*")) return word.startsWith(keyword.slice(0, -1));
  if (word === keyword || word === keyword + (/(s|x|ch|sh)$/.test(keyword) ? "es" : "s")) return true;
  return keyword.length > 3 && keyword === `${word}s` && !word.endsWith("s");
}

const isKeyword = (query, word) => query.flat().some((keyword) => keywordMatches(keyword, word.toLowerCase()));
