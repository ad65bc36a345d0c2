// What a keyword is. The backend's keywords.py is the twin of this file; shared/keyword-vectors.json holds them together.

/** @import { Rules } from "./types.js" */

export const MAX_LENGTH = 255;

/* eslint-disable no-control-regex -- these are the characters that Python treats as space or control */
const SPACE = /[\t-\r\x1c-\x20\x85\u1680\u2028\u2029]+/;
const CONTROL = /[\x00-\x1f\x7f-\x9f\ud800-\udfff]/u;
/* eslint-enable no-control-regex */
const PLAIN = /^[a-z0-9]+(?: [a-z0-9]+)*$/;
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g;
const WORD_PLUS = /(?<![^ ])\++(?=[^ +])/g;
const MARKS = new Map([
  ["[]", "exact"],
  ['""', "phrase"],
  ["“”", "phrase"],
]);

/** @param {string} text */
export function fold(text) {
  const lowered = text.replace(INVISIBLE, "").normalize("NFKC").toLowerCase();
  return lowered.normalize("NFKC").split(SPACE).filter(Boolean).join(" ");
}

/** @param {string} typed @returns {{keyword: string, negative: boolean, match: string}} */
export function parseKeyword(typed) {
  if (PLAIN.test(typed)) return { keyword: typed, negative: false, match: "broad" };
  let keyword = fold(typed);
  let negative = false;
  let match = "broad";
  for (;;) {
    keyword = keyword.replace(WORD_PLUS, "");
    const [inside, last] = [keyword.slice(1, -1), keyword.slice(-1)];
    const marked = keyword.length > 1 && !inside.includes(last) && MARKS.get(keyword[0] + last);
    if (keyword.startsWith("-")) [negative, keyword] = [true, keyword.replace(/^[- ]+/, "")];
    else if (marked) [match, keyword] = [marked, inside.trim()];
    else return { keyword, negative, match };
  }
}

/** @param {string} typed */
export function isNegative(typed) {
  return !/^[a-z0-9]/i.test(typed) && parseKeyword(typed).negative;
}

/** @param {string} keyword Already parsed. */
export function isUsable(keyword) {
  return (
    Boolean(keyword) && (keyword.length <= MAX_LENGTH || [...keyword].length <= MAX_LENGTH) && !CONTROL.test(keyword)
  );
}

/**
 * The distinct usable keywords among a field's entries, without the negatives.
 * @param {string[]} entries
 */
export function keywordsOf(entries) {
  const positives = entries.map(parseKeyword).filter(({ keyword, negative }) => !negative && isUsable(keyword));
  return [...new Set(positives.map(({ keyword }) => keyword))];
}

/** @param {string} keyword @param {string} match */
export function withMatchMarks(keyword, match) {
  return match === "exact" ? `[${keyword}]` : match === "phrase" ? `"${keyword}"` : keyword;
}

/** @param {string} keyword @param {Rules} rules */
export function obeys(keyword, { max_length = MAX_LENGTH, max_words = Infinity, forbidden_symbols = "" }) {
  const characters = [...keyword];
  return (
    characters.length <= max_length &&
    keyword.split(" ").length <= max_words &&
    !characters.some((character) => forbidden_symbols.includes(character))
  );
}

/**
 * A test for the keywords that these negatives would block.
 * @param {string[]} negatives With their match marks.
 * @returns {(keyword: string) => boolean}
 */
export function blockedBy(negatives) {
  const parsed = negatives.map(parseKeyword).filter(({ keyword }) => keyword);
  return (candidate) =>
    parsed.some(({ keyword, match }) => {
      if (match === "exact") return candidate === keyword;
      const parts = match === "phrase" ? [keyword] : keyword.split(" ");
      return parts.every((part) => ` ${candidate} `.includes(` ${part} `));
    });
}
