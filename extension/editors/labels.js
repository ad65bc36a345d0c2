// What a control is for, going by the words around it, in English and Portuguese.

import { all, ancestors, isShown, one, textOf } from "../common/dom.js";
import { widgetOf } from "./widgets.js";

export const CONTROL =
  "textarea, select[multiple], input:is(:not([type]), [type=text], [type=search], [type=url]), .tagify + input, " +
  "[contenteditable]:not([contenteditable=false], .tagify *)";
export const LIST = "ul, ol, table, [role=list], [role=grid], [role=table]";
export const BUTTON = "button, input:is([type=submit], [type=button], [type=image]), [role=button]";

const KEYWORDS = /key ?(words?|phrases?)|palavras?[ -]?chaves?/i;
const NEGATIVE = /negativ|\bneg\b|exclu[di]|excluí|exclusi?(on|ão|ões)|\bblock(ed|list)\b|to block|bloquead|blacklist/i;
const SEARCH = /(?<!re)search|\bfind\b|\bfilter|look ?up|pesquis|busca|procurar|filtr/i;
const BOTH_KINDS = /(keywords|palavras-chave) (and|e|&) /i;
const NOT_FOR_ADS = /\b(meta|seo|default|publisher|padrão)\b/i;
/** The word before "keywords". Any but these, as in "Article keywords", leaves it open whose they are. */
const QUALIFIER = /(?<!\p{L})(\p{L}+) key ?(?:words?|phrases?)/iu;
const QUALIFIES_AN_AD =
  /^(ads?|group|campaign|banner|flight|target\w*|search|include[ds]?|positive|match|enter|paste|add|type|choose|new|your|the|of|by|one|more|separated?)$/i;
const HEADING = "h1, h2, h3, h4, h5, h6, legend, caption, summary, [role=heading]";
const NOT_LABEL =
  "textarea, select, button, [contenteditable], script, style, keykin-panel, .tagify, .select2, .choices, .ts-wrapper";

/** @param {string} words */
export const isNegative = (words) => NEGATIVE.test(words);

/** @param {Element} element @param {string[]} names Identifiers such as `adKeywords_1` become words. */
function attributeWords(element, ...names) {
  const values = names.map((name) => element.getAttribute(name) ?? "");
  return values
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ");
}

/** @param {Element} element @param {string} attribute */
function referencedText(element, attribute) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = element.getAttribute(attribute)?.split(" ") ?? [];
  return ids.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" ");
}

/** @param {HTMLElement} part */
function labelsOf(part) {
  const { labels } = /** @type {HTMLInputElement} */ (part);
  return labels ? [...labels] : [];
}

/** @param {HTMLElement} button */
export function buttonName(button) {
  const name = button.textContent?.trim() || button.getAttribute("aria-label") || button.getAttribute("value");
  return (name ?? "").replace(/\s+/g, " ");
}

/** A control as the user sees it: one box, or a widget and the elements that it is made of. */
export class Control {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.tags = widgetOf(element);
    this.root = this.tags?.root ?? element;
    const original = this.root.matches(".tagify") ? this.root.nextElementSibling : this.root.previousElementSibling;
    const replaced = this.tags && original instanceof HTMLElement && widgetOf(original)?.root === this.root;
    this.parts = [...(replaced ? [original] : []), ...(this.tags ? all(this.root, CONTROL) : [element])];
  }

  /** The ancestors that hold no other control, whose words are therefore about this one. */
  get surroundings() {
    const alone = (/** @type {HTMLElement} */ parent) =>
      all(parent, CONTROL).every((other) => this.parts.includes(other));
    const parents = ancestors(this.root);
    const shared = parents.findIndex((parent) => !alone(parent));
    return shared < 0 ? parents : parents.slice(0, shared);
  }

  /** Its label, or failing that the words just before it. */
  get label() {
    const named = this.parts.flatMap((part) => [
      ...labelsOf(part).map((label) => textOf(label, NOT_LABEL)),
      referencedText(part, "aria-labelledby"),
      // Select2 calls its own text box "Search".
      part.matches(".select2-search__field") ? "" : part.getAttribute("aria-label"),
    ]);
    const label = named.join(" ").trim();
    if (label) return label;
    // Within a widget, the words before its text box are its chips.
    const outer = this.parts.filter((part) => !this.root.contains(part));
    for (const box of [...outer, this.root, ...this.surroundings.slice(0, 3)]) {
      let before = box.previousSibling;
      while (before && !before.textContent?.trim() && !(before instanceof Element && before.matches(CONTROL))) {
        before = before.previousSibling;
      }
      if (before instanceof Element && (before.matches(`${CONTROL}, ${NOT_LABEL}`) || one(before, CONTROL))) continue;
      if (before?.textContent) return before.textContent.trim().slice(0, 80);
    }
    return "";
  }

  /** The first words of its label, without any help text or chips that follow within it. */
  get name() {
    return this.#ownName || this.label;
  }

  /** What tells it from a control at the same spot of another form. Counters in a label are left out. */
  get signature() {
    const names = this.parts.map((part) => part.getAttribute("name") ?? "").join("");
    return `${this.#ownName} ${names}`.replace(/\d+/g, "").trim();
  }

  get #ownName() {
    const [label] = this.parts.flatMap(labelsOf);
    const [part] = this.parts;
    if (label) return textOf(label, "*") || textOf(label, NOT_LABEL);
    return (
      (part && !this.tags && (part.getAttribute("aria-label") ?? referencedText(part, "aria-labelledby").trim())) || ""
    );
  }

  get isOddlyNamed() {
    const qualifier = QUALIFIER.exec(this.name)?.[1];
    return Boolean(qualifier && !QUALIFIES_AN_AD.test(qualifier));
  }

  get identifiers() {
    return this.parts.map((part) => attributeWords(part, "name", "id")).join(" ");
  }

  get placeholder() {
    return this.parts
      .map((part) => attributeWords(part, "placeholder", "aria-placeholder", "data-placeholder", "title"))
      .join(" ");
  }

  /** Everything that may say how keywords are to be separated. */
  get instructions() {
    const described = this.parts.map((part) => referencedText(part, "aria-describedby"));
    const nearby = this.surroundings.slice(0, 1).map((parent) => textOf(parent, NOT_LABEL));
    return [this.label, this.placeholder, ...described, ...nearby].join(" ");
  }

  get isUsable() {
    return isShown(this.root) && (Boolean(this.tags) || !this.root.matches("select, :disabled, [readonly]"));
  }

  /** The heading that stands over it with no other control between. */
  get heading() {
    let before = (this.surroundings.at(-1) ?? this.root).previousElementSibling;
    while (before && !before.matches(`${HEADING}, ${CONTROL}, ${LIST}`) && !one(before, CONTROL)) {
      before = before.previousElementSibling;
    }
    return (before?.matches(HEADING) && before.textContent) || "";
  }

  get isNegative() {
    const { label, identifiers } = this;
    const group = this.root.closest("fieldset, section, details, [role=group], [role=tabpanel]");
    const groups = group && all(group, `:scope > :is(${HEADING})`).length < 2 ? [group] : [];
    const sections = [this.heading, ...[...groups, ...this.surroundings].map(ownName)];
    // A placeholder may go on to explain negatives, and a section may be about "keywords and negatives".
    const placeholder = this.placeholder.trim().split(" ").slice(0, 5).join(" ");
    return [label, identifiers, placeholder, ...sections.filter((name) => !BOTH_KINDS.test(name))].some(isNegative);
  }

  /** Not just any exclusion, such as of places or sites. */
  get isNegativeKeywords() {
    const words = `${this.label} ${this.identifiers} ${this.placeholder}`;
    return (
      (KEYWORDS.test(words) || /negativ|\b(words|terms|termos)\b/i.test(words)) && this.isNegative && !this.isSearch
    );
  }

  get isSearch() {
    if (this.root.closest("search, [role=search], nav")) return true;
    if (this.tags || !(this.root instanceof HTMLInputElement)) return false;
    const form = this.root.closest("form");
    const submits = form ? all(form, "[type=submit], button:not([type])").map(buttonName) : [];
    const alone = form && all(form, CONTROL).length === 1;
    const words = [
      this.label,
      this.identifiers,
      this.placeholder,
      alone ? attributeWords(form, "id", "class", "action") : "",
    ];
    return (
      this.root.matches("[type=search], [role=searchbox], header *, [role=banner] *") ||
      words.some((text) => SEARCH.test(text)) ||
      (submits.length > 0 && submits.every((name) => SEARCH.test(name)))
    );
  }

  /** How surely this is an ad's keyword field: 2 by its label, 1 by its other words, 0 if it is not. */
  get certainty() {
    const label = this.label;
    const other = `${this.identifiers} ${this.placeholder}`;
    const certainty = KEYWORDS.test(label) ? 2 : KEYWORDS.test(other) ? 1 : 0;
    return certainty && !NOT_FOR_ADS.test(`${label} ${other}`) && !this.isNegative && !this.isSearch ? certainty : 0;
  }
}

/** @param {Element} section */
function ownName(section) {
  const heading = one(section, `:scope > :is(${HEADING}), :scope > header :is(${HEADING})`)?.textContent ?? "";
  return [attributeWords(section, "id", "aria-label"), referencedText(section, "aria-labelledby"), heading].join(" ");
}

/** @param {HTMLElement} list What it and the wrappers that hold no other list are called, with their headings. */
export function sectionName(list) {
  const alone = ancestors(list).filter((parent) =>
    all(parent, `${LIST}, ${CONTROL}`).every((other) => list.contains(other)),
  );
  const boxes = [list, ...alone.slice(0, 3)];
  const before = boxes[boxes.length - 1].previousElementSibling;
  return [
    ...boxes.map(ownName),
    attributeWords(list, "class"),
    before?.matches(HEADING) ? before.textContent : "",
  ].join(" ");
}

/** @param {ParentNode} scope */
export function controlsIn(scope) {
  const controls = all(scope, CONTROL).map((element) => new Control(element));
  return [...new Map(controls.map((control) => [control.root, control])).values()];
}
