// One campaign editor on one page: its keyword field, its limits, and the rest of the ad.

import { all } from "../common/dom.js";
import { isNegative, isUsable, keywordsOf, parseKeyword } from "../common/keywords.js";
import { isTextBox, valueOf } from "./keyboard.js";
import { Control, controlsIn } from "./labels.js";
import { listedNegatives } from "./staged-list.js";
import { buttonNear, StagingField } from "./staging-field.js";
import { TagField } from "./tag-field.js";
import { splitEntries, TextField } from "./text-field.js";

/** @import { Ad, Rules } from "../common/types.js" */
/** @import { Field, Profile } from "./contract.js" */

const LABELS = {
  title: /headline|\btitle|título|manchete/i,
  description: /description|descrição|\bad (text|copy)|\bbody\b|texto do anúncio/i,
  url: /\burl\b|landing page|destination|página de destino/i,
  campaign: /^campaign( name)?\b|^(nome da )?campanha/i,
  group: /^ad ?group( name)?\b|^(nome do )?grupo de anúncios/i,
};
const STAGING_BUTTON = /^\W*(add|adicionar)( keywords?| to list| palavras?-chave)?$/i;
/** The backend's limits. */
const LONGEST = { title: 1000, description: 5000, url: 2000, id: 500 };

/** @param {Control} control */
function separatorsOf({ instructions, root }) {
  if (/(space|blank)s?[ -]separated|separat\w*( \w+)? (by|with) (a )?space|separad\w+ por espaço/i.test(instructions))
    return " ,";
  if (/semicolon|ponto e vírgula/i.test(instructions)) return ";";
  const commas = /comma|vírgula/i.test(instructions);
  const lines = /\blines?\b|linha/i.test(instructions);
  if (root instanceof HTMLInputElement || (commas && !lines)) return ",";
  return lines && !commas ? "\n" : "\n,";
}

/** @param {Control} control @param {Profile} [profile] @returns {Field} */
function fieldOf(control, profile) {
  const { root, tags, surroundings } = control;
  if (tags) return new TagField(root, tags.widget);
  const box = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (root);
  const separators = profile?.separators ?? separatorsOf(control);
  if (profile?.staging_button) return new StagingField(box, separators, new RegExp(profile.staging_button, "i"));
  const button = profile ? undefined : buttonNear(box, STAGING_BUTTON, surroundings.slice(0, 3));
  const stages = button && !button.matches("form :is([type=submit], button:not([type]))");
  return stages ? new StagingField(box, separators, STAGING_BUTTON) : new TextField(box, separators);
}

export class Editor {
  /** @param {Control} control @param {Profile} [profile] */
  constructor(control, profile) {
    this.control = control;
    this.profile = profile;
    this.field = fieldOf(control, profile);
    /** The ad's form, or the page where there is none. */
    this.scope = control.root.closest("form") ?? /** @type {ParentNode} */ (control.root.getRootNode());
    const { separators } = this.field;
    const own = profile?.rules ?? {};
    /** A keyword with a separator in it would reach the ad in pieces. @type {Rules} */
    this.rules = {
      ...own,
      max_words: separators.includes(" ") ? 1 : own.max_words,
      forbidden_symbols: (own.forbidden_symbols ?? "") + (separators || ",").replace(/\s/g, ""),
    };
  }

  /** The ad's id, where the page gives it away before a save. */
  get id() {
    const pattern = this.profile?.id_in_address;
    return pattern ? new RegExp(pattern).exec(location.pathname + location.search)?.[1] : undefined;
  }

  /** False once the page has replaced the field, or dressed a plain box as a tag widget. */
  get isIntact() {
    const { root } = this.control;
    return root.isConnected && this.field.element.isConnected && new Control(this.field.input).root === root;
  }

  /** @returns {Ad} What a save would keep. */
  readAd() {
    return { ...this.readContext(), keywords: keywordsOf(this.field.saved()) };
  }

  /** @returns {Omit<Ad, "keywords">} The ad without its keywords, which are the slow part of a large one. */
  readContext() {
    const others = controlsIn(this.scope).filter(({ root }) => root !== this.control.root);
    /** @param {keyof LABELS} part @param {string} [selector] */
    const values = (part, selector) => {
      const boxes = selector
        ? all(document, selector)
        : others.filter(({ label }) => LABELS[part].test(label)).map(({ root }) => root);
      return boxes.filter(isTextBox).flatMap(({ value }) => value.trim() || []);
    };
    /** @param {keyof LONGEST} part @param {string | undefined} text */
    const cut = (part, text) => (text ? [...text].slice(0, LONGEST[part]).join("") : undefined);
    const [[campaign], [group]] = [values("campaign"), values("group")];
    return {
      id: cut("id", this.id ?? (campaign && group && `${campaign} / ${group}`)),
      title: cut("title", values("title", this.profile?.title).join(" | ")),
      description: cut("description", values("description", this.profile?.description).join(" ")),
      url: cut("url", values("url", this.profile?.url)[0]),
      negatives: this.#negatives(others, this.field.saved()),
    };
  }

  /**
   * Whether the editor has room for these entries.
   * @param {string[]} entries
   */
  fits(entries) {
    const { field, profile } = this;
    const declared =
      !this.control.tags && isTextBox(field.input) && field.input.maxLength >= 0 ? field.input.maxLength : Infinity;
    return (
      field.lengthWith(entries) <= Math.min(declared, profile?.max_characters ?? Infinity) &&
      field.read().length + entries.length <= (profile?.max_keywords ?? Infinity)
    );
  }

  /** Nothing, rather than an empty list, where the page does not show them. @param {Control[]} others @param {string[]} entries */
  #negatives(others, entries) {
    const selector = this.profile?.negatives;
    const boxes = selector
      ? all(document, selector).map((box) => new Control(box))
      : others.filter((box) => box.isNegativeKeywords);
    const negatives = [
      ...entries.filter((entry) => isNegative(entry)).map((entry) => entry.slice(1)),
      ...boxes.flatMap(entriesOf),
      ...(this.field instanceof StagingField ? listedNegatives(this.scope) : []),
    ].filter((entry) => isUsable(parseKeyword(entry).keyword));
    return negatives.length || (boxes.length && !this.profile?.only_new_keywords) ? negatives : undefined;
  }
}

/** @param {Control} control */
function entriesOf(control) {
  if (control.tags) return new TagField(control.root, control.tags.widget).read();
  return splitEntries(valueOf(control.root), separatorsOf(control)).map(({ text }) => text);
}
