// One campaign editor on one page: its keyword field, its limits, and the rest of the ad.

import { all } from "../common/dom.js";
import {
  blockedBy,
  isNegative,
  isUsable,
  keywordsOf,
  MAX_LENGTH,
  obeys,
  parseKeyword,
  positivesOf,
  withMarks,
} from "../common/keywords.js";
import { currentPlace } from "./addresses.js";
import { isTextBox, valueOf } from "./keyboard.js";
import { Control, controlsIn } from "./labels.js";
import { choicesFor } from "./locate.js";
import { labelledAs } from "./parts.js";
import { separatorsAskedFor } from "./separators.js";
import { listedNegatives } from "./staged-list.js";
import { buttonNear, StagingField } from "./staging-field.js";
import { TagField } from "./tag-field.js";
import { TextField } from "./text-field.js";

/** @import { Ad, Rules } from "../common/types.js" */
/** @import { Field, Part, Profile } from "./contract.js" */
/** @import { Finding } from "./locate.js" */

const STAGING_BUTTON = /^\W*(add|adicionar)( keywords?| to list| palavras?-chave)?$/i;
/** The backend's limits. */
const LONGEST = { title: 1000, description: 5000, url: 2000, id: 500 };
const MOST_NEGATIVES = 25_000;

/** @param {Control} control @param {string} [known] Separators from the user or a profile. */
function textFieldOf({ root, instructions }, known) {
  return new TextField(root, known ?? separatorsAskedFor(instructions, root instanceof HTMLInputElement), !known);
}

/** @param {Control} control @param {Profile} [profile] @param {string} [separator] @returns {Field} */
function fieldOf(control, profile, separator) {
  const { root, tags, surroundings } = control;
  if (tags) return new TagField(root, tags.widget);
  const box = textFieldOf(control, separator ?? profile?.separators);
  if (profile?.staging_button) return new StagingField(box, new RegExp(profile.staging_button, "i"));
  const button = profile ? undefined : buttonNear(root, STAGING_BUTTON, surroundings.slice(0, 3));
  const stages = button && !button.matches("form :is([type=submit], button:not([type]))");
  return stages ? new StagingField(box, STAGING_BUTTON) : box;
}

export class Editor {
  #signature;
  #reservedWords;
  /** Where keywords are slugs, the keyword that each slug was written for. @type {Map<string, string>} */
  #spellings = new Map();
  place = currentPlace();

  /** @param {Finding} finding */
  constructor({ control, profile, choices = choicesFor(control) }) {
    this.control = control;
    this.profile = profile;
    this.choices = choices;
    this.field = fieldOf(control, profile, choices.separator);
    /** The ad's form, or the page where there is none. */
    this.scope = control.root.closest("form") ?? /** @type {ParentNode} */ (control.root.getRootNode());
    this.#signature = control.signature;
    this.#reservedWords = keywordsOf(profile?.reserved_words ?? []);
  }

  /** The ad's id, where the page gives it away before a save. */
  get id() {
    const pattern = this.profile?.id_in_address;
    return pattern ? new RegExp(pattern).exec(location.pathname + location.search)?.[1] : undefined;
  }

  /** False once the page has replaced the field, dressed a plain box as a tag widget, or put it to another use. */
  get isIntact() {
    const { root } = this.control;
    const now = root.isConnected && this.field.element.isConnected && new Control(this.field.input);
    return (
      now && Boolean(now.tags) === Boolean(this.control.tags) && now.root === root && now.signature === this.#signature
    );
  }

  /** Whether there is no need to look for the field again. */
  get isCurrent() {
    return this.place === currentPlace() && this.isIntact && this.control.isUsable;
  }

  /** A keyword with a separator in it would reach the ad in pieces. @returns {Rules} */
  get rules() {
    const { separators } = this.field;
    const own = this.profile?.rules ?? {};
    const possible = !separators ? "," : this.choices.separator || this.profile?.separators ? separators : ",;|";
    return {
      ...own,
      max_words: separators.includes(" ") ? 1 : own.max_words,
      forbidden_symbols: (own.forbidden_symbols ?? "") + possible.replace(/\s/g, ""),
    };
  }

  /** The entries that are keywords or negatives to this editor, as Keykin spells them. @param {string[]} entries */
  understand(entries) {
    const { literal_signs, reserved_words, slugs } = this.profile ?? {};
    if (!literal_signs && !reserved_words && !slugs) return entries;
    return entries
      .filter((entry) => !(literal_signs && /^[-+]/.test(entry)) && !this.#reservedWords.includes(entry.toLowerCase()))
      .map((entry) => this.#spellings.get(entry) ?? entry);
  }

  /** How a keyword is written in the field, or "" if the marks of that match type would break it. @param {string} keyword */
  spell(keyword, match = "broad") {
    const [entry] = withMarks([{ keyword: this.profile?.slugs ? keyword.replaceAll(" ", "-") : keyword, match }]);
    return parseKeyword(entry).match === match ? entry : "";
  }

  /** Reads these keywords' slugs as the keywords themselves, so that the log and the ad agree. @param {string[]} keywords */
  recall(keywords) {
    if (this.profile?.slugs) for (const keyword of keywords) this.#spellings.set(this.spell(keyword), keyword);
  }

  /** The controls from which a part of the ad is read. @param {Part} part @param {Control[]} [others] */
  controlsOf(part, others = this.#others()) {
    const selector = this.choices[part] ?? this.profile?.[part];
    if (selector === undefined) return labelledAs(part, others);
    const root = /** @type {ParentNode} */ (this.control.root.getRootNode());
    return selector ? all(root, selector).map((element) => new Control(element)) : [];
  }

  /** @returns {Ad} What a save would keep. */
  readAd() {
    const keywords = withMarks(positivesOf(this.understand(this.field.saved())));
    return { ...this.readContext(), keywords, partial: Boolean(this.profile?.only_new_keywords) };
  }

  /** @returns {Omit<Ad, "keywords">} The ad without its keywords, which are the slow part of a large one. */
  readContext() {
    const others = this.#others();
    /** @param {Control[]} controls */
    const values = (controls) => controls.flatMap(({ root, tags }) => (!tags && valueOf(root).trim()) || []);
    /** @param {keyof LONGEST} part @param {string | undefined} text */
    const cut = (part, text) => (text ? [...text].slice(0, LONGEST[part]).join("") : undefined);
    const [[campaign], [group]] = [values(labelledAs("campaign", others)), values(labelledAs("group", others))];
    return {
      id: cut("id", this.id ?? (campaign && group && `${campaign} / ${group}`)),
      title: cut("title", values(this.controlsOf("title", others)).join(" | ")),
      description: cut("description", values(this.controlsOf("description", others)).join(" ")),
      // Some editors fill in a bare "https://".
      url: cut(
        "url",
        values(this.controlsOf("url", others)).find((url) => !/^\w+:\/*$/.test(url)),
      ),
      negatives: this.#negatives(others),
    };
  }

  /** Whether the page asks for a list as soon as it opens, and the ad has something to start from. */
  get wantsIdeasAtOnce() {
    if (!this.control.root.hasAttribute("data-keykin-ideas-at-once")) return false;
    return this.field.read().length > 0 || Boolean(this.readContext().title);
  }

  /** The ad's own negatives, then those that the page says it inherits. A save records only its own. */
  allNegatives() {
    const inherited = this.control.root.getAttribute("data-keykin-negatives")?.split("\n").filter(Boolean) ?? [];
    return [...(this.#negatives(this.#others()) ?? []), ...inherited];
  }

  /** What a round needs to know besides the keywords. `allows` applies any negatives past the backend's limit. */
  roundContext() {
    const { title, description } = this.readContext();
    const negatives = [...this.#reserved(), ...this.allNegatives()].slice(0, MOST_NEGATIVES);
    return { title, description, negatives: negatives.length ? negatives : undefined, rules: this.rules };
  }

  /** A test for the keywords that the ad can take as it stands. @returns {(keyword: string) => boolean} */
  allows() {
    const { rules } = this;
    const isBlocked = blockedBy([...this.allNegatives(), ...this.#reserved()]);
    return (keyword) => obeys(keyword, rules) && !isBlocked(keyword);
  }

  /** Whether the editor has room for these entries. @param {string[]} entries */
  fits(entries) {
    const { field, profile } = this;
    return (
      field.lengthWith(entries) <= this.#maxCharacters &&
      field.read().length + entries.length <= (profile?.max_keywords ?? Infinity)
    );
  }

  /** The first limit that the field breaks, as a message's name and values. @returns {[string, ...(string | number)[]] | undefined} */
  breach() {
    const { field, profile } = this;
    const entries = field.read();
    const length = field.lengthWith([]);
    if (length > this.#maxCharacters) return ["fieldTooLong", length, this.#maxCharacters];
    if (profile?.max_keywords && entries.length > profile.max_keywords)
      return ["tooManyKeywords", entries.length, profile.max_keywords];
    const { max_length = MAX_LENGTH, max_words = Infinity } = profile?.rules ?? {};
    for (const entry of entries) {
      if (this.#reservedWords.includes(entry.toLowerCase())) return ["reservedWord", entry];
      if (profile?.slugs && entry.includes(" ")) return ["notASlug", entry, this.spell(entry)];
      if (entry.length <= Math.min(max_length, 2 * max_words)) continue;
      const { keyword } = parseKeyword(entry);
      if (!obeys(keyword, { max_length })) return ["keywordTooLong", [...keyword].slice(0, 30).join(""), max_length];
      if (!obeys(keyword, { max_words })) return ["tooManyWords", [...keyword].slice(0, 30).join(""), max_words];
    }
  }

  get #maxCharacters() {
    const { input } = this.field;
    const declared = !this.control.tags && isTextBox(input) && input.maxLength >= 0 ? input.maxLength : Infinity;
    return Math.min(declared, this.profile?.max_characters ?? Infinity);
  }

  #others() {
    return controlsIn(this.scope).filter(({ root }) => root !== this.control.root);
  }

  /** As exact negatives, which keeps them out of every list. */
  #reserved() {
    return withMarks(this.#reservedWords.map((keyword) => ({ keyword, match: "exact" })));
  }

  /** Nothing, rather than an empty list, where the page does not show them. @param {Control[]} others */
  #negatives(others) {
    const boxes = this.controlsOf("negatives", others);
    const marked = this.understand(this.field.saved()).filter(isNegative);
    const negatives = [
      ...marked.map((entry) => entry.slice(1)),
      ...boxes.flatMap((box) => (box.tags ? new TagField(box.root, box.tags.widget) : textFieldOf(box)).read()),
      ...(this.field instanceof StagingField && this.choices.negatives !== "" ? listedNegatives(this.scope) : []),
    ].filter((entry) => isUsable(parseKeyword(entry).keyword));
    return negatives.length || (boxes.length && !this.profile?.only_new_keywords) ? negatives : undefined;
  }
}
