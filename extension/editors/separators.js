// What separates the keywords of a text field that no profile describes.

const FORBIDDING =
  /\b(do not|don['’]t|never|no|not|without|instead of|não|nunca|sem)\b[^.;:()]{0,24}?(commas?|semicolons?|spaces?|vírgulas?|espaços?)/gi;

/**
 * The separators that a field's label and help ask for, the preferred one first.
 * @param {string} instructions @param {boolean} oneLine
 */
export function separatorsAskedFor(instructions, oneLine) {
  const words = instructions.replace(FORBIDDING, "");
  if (/(space|blank)s?[ -]separated|separat\w*( \w+)? (by|with) (a )?space|separad\w+ por espaço/i.test(words))
    return " ,";
  if (/semicolon|ponto e vírgula/i.test(words)) return ";";
  if (/\bpipes?\b|vertical bar|barra vertical/i.test(words)) return "|";
  const commas = /comma|vírgula/i.test(words);
  const lines = /\b(lines?|rows?)\b|linha/i.test(words) || /comma|vírgula/i.test(instructions) !== commas;
  if (oneLine || (commas && !lines)) return ",";
  return lines && !commas ? "\n" : "\n,";
}

/**
 * Adds the separators that the text uses, which outrank any label. Among several lines, a comma may be part of a keyword.
 * @param {string} separators @param {string} text
 */
export function withThoseUsed(separators, text) {
  const used = [...(text.trim().includes("\n") ? ";|" : ";|,")].filter(
    (mark) => !separators.includes(mark) && text.includes(mark),
  );
  return used.length ? used.join("") + separators.replace(" ", "") : separators;
}
