// Keywords typed into a box and moved by a button into a list, as on Amazon Ads.

import { all, ancestors, pause, targetOf, until } from "../common/dom.js";
import { keywordsOf } from "../common/keywords.js";
import { click, typeInto, valueOf } from "./keyboard.js";
import { BUTTON, buttonName } from "./labels.js";
import { StagedList } from "./staged-list.js";

/** @import { Change, Field } from "./contract.js" */
/** @import { TextField } from "./text-field.js" */

/** How long the page gets to show staged keywords in its list. */
const TRANSIT_MS = 2000;

/** @param {HTMLElement} box @param {RegExp} name @param {HTMLElement[]} [scopes] Nearest first. */
export function buttonNear(box, name, scopes = [...ancestors(box), document.body]) {
  for (const scope of scopes) {
    const buttons = all(scope, BUTTON).filter((button) => name.test(buttonName(button)));
    const following = buttons.find((button) => box.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (buttons.length) return following ?? buttons[0];
  }
}

/** @implements {Field} */
export class StagingField {
  #box;
  #list;
  #buttonName;
  #writing = false;
  #lastAction = -Infinity;
  /** Entries that have left the box: on their way to the list, or in one that cannot be found. @type {string[]} */
  #moved = [];
  #movedAt = 0;
  /** @type {string[]} */
  #listed = [];
  /** @type {(change: Change) => void} */
  #report = () => {};

  /** @param {TextField} text @param {RegExp} buttonName */
  constructor(text, buttonName) {
    const box = (this.input = text.input);
    this.#box = text;
    this.#list = new StagedList(box);
    this.#buttonName = buttonName;
    const button = this.stagingButton();
    const beside =
      button &&
      ancestors(box)
        .slice(0, 2)
        .find((parent) => parent.contains(button));
    this.element = beside && !beside.matches("form") ? beside : box;
  }

  get editing() {
    return this.#box.editing;
  }

  get separators() {
    return this.#box.separators;
  }

  stagingButton() {
    return buttonNear(this.input, this.#buttonName);
  }

  read() {
    return [...this.saved(), ...this.#box.read()];
  }

  saved() {
    if (this.#list.locate(this.#moved, this.#listed)) {
      this.#listed = this.#list.rows().map(({ entry }) => entry);
      const arrived = new Set(keywordsOf(this.#listed));
      const inTransit = performance.now() - this.#movedAt < TRANSIT_MS;
      this.#moved = this.#moved.filter((entry) => inTransit && !arrived.has(keywordsOf([entry])[0]));
    } else {
      this.#listed = [];
    }
    return [...this.#listed, ...this.#moved];
  }

  /** @param {string[]} entries */
  lengthWith(entries) {
    return entries.join("\n").length;
  }

  /** @param {string[]} entries */
  add(entries) {
    const draft = valueOf(this.input);
    const batches = this.input instanceof HTMLTextAreaElement ? [entries] : entries.map((entry) => [entry]);
    return this.#write(async () => {
      for (const batch of batches) {
        typeInto(this.input, batch.join("\n"));
        await until(() => !this.stagingButton()?.matches(":disabled, [aria-disabled=true]"));
        this.stagingButton()?.click();
        if (!(await until(() => !valueOf(this.input)))) break;
        this.#move(batch);
        await until(() => this.saved() && !this.#moved.length, TRANSIT_MS);
      }
      typeInto(this.input, draft);
      await pause();
    });
  }

  /** @param {string} keyword */
  remove(keyword) {
    // An editor may list one keyword once for each match type.
    const rows = () => this.#list.rows().filter(({ entry }) => keywordsOf([entry])[0] === keyword);
    return this.#write(async () => {
      for (let left = rows(); left[0]?.button; left = rows()) {
        click(left[0].button);
        if (!(await until(() => rows().length < left.length))) break;
      }
    });
  }

  /** @param {(change: Change) => void} report @param {AbortSignal} signal */
  watch(report, signal) {
    this.#report = report;
    this.#box.watch(({ by, open }) => this.#writing || report({ entries: this.read(), by, open }), signal);
    /** @param {Event} event */
    const notice = (event) => {
      if (this.#writing || !event.isTrusted) return;
      const target = targetOf(event);
      if (event.type === "click") this.#lastAction = performance.now();
      const stages =
        event instanceof KeyboardEvent
          ? event.key === "Enter" && target === this.input && target instanceof HTMLInputElement
          : this.stagingButton()?.contains(target);
      if (!stages) return;
      this.#box.finish();
      this.#move(this.#box.read());
    };
    for (const type of ["click", "keydown"]) addEventListener(type, notice, { capture: true, signal });
  }

  sync() {
    if (this.#writing || this.editing) return;
    const before = this.#listed.length;
    const entries = this.read();
    const removedByClick = this.#listed.length < before && performance.now() - this.#lastAction < TRANSIT_MS;
    this.#report({ entries, by: removedByClick ? "user" : "page" });
  }

  resume() {
    this.#box.resume();
  }

  finish() {
    this.#box.finish();
  }

  /** @param {string[]} entries */
  #move(entries) {
    this.#moved.push(...entries);
    this.#movedAt = performance.now();
  }

  /** @param {() => Promise<void>} edit */
  async #write(edit) {
    this.#writing = true;
    await edit().finally(() => (this.#writing = this.#box.editing = false));
    this.sync();
  }
}
