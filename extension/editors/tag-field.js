// Keywords as the chips of a tag widget.

import { all, one, pause, until } from "../common/dom.js";
import { parseKeyword } from "../common/keywords.js";
import { click, press, typeInto, valueOf } from "./keyboard.js";
import { chipText, noteEntered, removeButtonOf, widgetOf } from "./widgets.js";

/** @import { Change, Field } from "./contract.js" */
/** @import { Widget } from "./widgets.js" */

/** A chip that comes later than this after the user's last key or click is the page's doing. */
const REACTION_MS = 3000;
const MENU_MS = 150;

/** @implements {Field} */
export class TagField {
  separators = "";
  editing = false;
  #widget;
  #writing = false;
  #touched = false;
  #lastAction = 0;
  /** @type {string | undefined} */
  #reported;
  /** @type {(change: Change) => void} */
  #report = () => {};

  /** @param {HTMLElement} root @param {Widget} widget */
  constructor(root, widget) {
    this.element = root;
    this.#widget = widget;
  }

  get input() {
    return one(this.element, this.#widget.input) ?? this.element;
  }

  read() {
    return this.#chips().map(chipText);
  }

  saved() {
    return this.read();
  }

  /** @param {string[]} entries */
  lengthWith(entries) {
    return [...this.read(), ...entries].join(",").length;
  }

  /** @param {string[]} entries */
  add(entries) {
    return this.#write(async () => {
      for (const entry of entries) {
        const before = new Set(this.read());
        const added = () => this.read().find((text) => !before.has(text));
        // Select2 ignores text that follows an Enter with no other key between.
        press(this.input, "Shift");
        typeInto(this.input, entry);
        await pause();
        noteEntered(this.input);
        press(this.input, "Enter");
        // Choices heeds Enter only once it has drawn its menu.
        await until(added, MENU_MS);
        if (!added() && valueOf(this.input) === entry) press(this.input, "Enter");
        if (!added() && !(await until(added))) return;
        // With a menu open, Enter can take a longer option in place of the text.
        const { keyword } = parseKeyword(added() ?? "");
        if (keyword !== parseKeyword(entry).keyword) await this.#removeChip(keyword);
      }
    });
  }

  /** @param {string} keyword */
  remove(keyword) {
    return this.#write(() => this.#removeChip(keyword));
  }

  /** @param {(change: Change) => void} report @param {AbortSignal} signal */
  watch(report, signal) {
    this.#report = report;
    for (const type of ["pointerdown", "keydown", "beforeinput", "paste"]) {
      /** @param {Event} event */
      const notice = (event) => {
        if (this.#writing) return;
        if (event instanceof KeyboardEvent && this.input.matches(":focus") && valueOf(this.input))
          noteEntered(this.input);
        this.sync();
        // A widget's menu may lie outside it, so clicks count anywhere once the user has been in it.
        this.#touched ||= event.composedPath().includes(this.element);
        this.#lastAction = performance.now();
      };
      addEventListener(type, notice, { capture: true, signal });
    }
    const observer = new MutationObserver(() => this.sync());
    observer.observe(this.element, { subtree: true, childList: true, characterData: true, attributeFilter: ["class"] });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  sync() {
    // Tagify lets the user retype a chip in place.
    if (this.#writing || one(this.element, ".tagify__tag--editable")) return;
    const entries = this.read();
    if (entries.join("\n") === this.#reported) return;
    this.#reported = entries.join("\n");
    const byUser = this.#touched && performance.now() - this.#lastAction < REACTION_MS;
    this.#report({ entries, by: byUser ? "user" : "page" });
  }

  finish() {
    this.sync();
    // What follows a save, such as an emptied form, is the page's doing.
    this.#touched = false;
  }

  resume() {
    [this.#touched, this.#lastAction] = [true, performance.now()];
    this.sync();
  }

  #chips() {
    // What a home-made widget's chips look like is known only once it has one.
    const { root = this.element, widget = this.#widget } = (!this.#widget.root && widgetOf(this.input)) || {};
    return all(root, widget.chip).filter((chip) => !chip.contains(this.input) && chipText(chip));
  }

  /** @param {string} keyword */
  async #removeChip(keyword) {
    const position = () => this.read().findIndex((text) => parseKeyword(text).keyword === keyword);
    const chip = this.#chips()[position()];
    if (!chip) return;
    const button = removeButtonOf(chip);
    if (button) {
      click(button);
    } else {
      typeInto(this.input, "");
      if (position() < this.read().length - 1) click(chip);
      press(this.input, "Backspace");
    }
    await until(() => position() < 0);
  }

  /** @param {() => Promise<void>} edit The user's half-typed tag is put back after it. */
  async #write(edit) {
    const draft = valueOf(this.input).replaceAll("\u200b", "");
    this.#writing = true;
    try {
      await edit();
      if (valueOf(this.input) !== draft) typeInto(this.input, draft);
    } finally {
      this.#writing = this.#touched = false;
    }
    this.sync();
  }
}
