// What a keyword is. The backend's keywords.py is the twin of this file; shared/keyword-vectors.json holds them together.

/** @import { Rules } from "./types.js" */

/** @typedef {{keyword: string, match: string}} Matched */

export const MAX_LENGTH = 255;
const MAX_TYPED = 4 * MAX_LENGTH;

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
  // Normalising is quadratic in the worst case, and what is still this long is unusable anyway.
  if (typed.length > MAX_TYPED) typed = typed.replace(INVISIBLE, "").split(SPACE).filter(Boolean).join(" ");
  if (typed.length > MAX_TYPED || PLAIN.test(typed)) return { keyword: typed, negative: false, match: "broad" };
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

/** The usable keywords among a field's entries, without the negatives. @param {string[]} entries @returns {Matched[]} */
export function positivesOf(entries) {
  return entries.map(parseKeyword).filter(({ keyword, negative }) => !negative && isUsable(keyword));
}

/** The same, distinct and without match types. @param {string[]} entries */
export function keywordsOf(entries) {
  return [...new Set(positivesOf(entries).map(({ keyword }) => keyword))];
}

/** As people type them, each once. @param {Matched[]} keywords */
export function withMarks(keywords) {
  /** @param {Matched} matched */
  const marked = ({ keyword, match }) =>
    match === "exact" ? `[${keyword}]` : match === "phrase" ? `"${keyword}"` : keyword;
  return [...new Set(keywords.map(marked))];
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
  const parsed = negatives
    .map(parseKeyword)
    .map(({ keyword, match }) => ({ words: wordsOf(keyword), match }))
    .filter(({ words }) => words.length);
  if (!parsed.length) return () => false;
  return (keyword) => {
    const text = ` ${wordsOf(keyword).join(" ")} `;
    return parsed.some(({ words, match }) => {
      if (match === "broad") return words.every((word) => text.includes(` ${word} `));
      return match === "exact" ? text === ` ${words.join(" ")} ` : text.includes(` ${words.join(" ")} `);
    });
  };
}

/** Ad platforms read a hyphen as a space, and both apostrophes alike. @param {string} keyword */
const wordsOf = (keyword) => keyword.replaceAll("’", "'").split(/[ \-\u2010\u2011\u2013]/).filter(Boolean);
