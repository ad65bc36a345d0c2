// Keywords as delimited text: lines, commas or spaces.

import { focused, pause } from "../common/dom.js";
import { parseKeyword } from "../common/keywords.js";
import { caretOf, typeInto, valueOf } from "./keyboard.js";
import { withThoseUsed } from "./separators.js";
import { noteEntered } from "./widgets.js";

/** @import { Change, Field } from "./contract.js" */

/** @param {string} text @param {string} separators */
function splitEntries(text, separators) {
  const pattern = new RegExp(`[^\\n${separators.replace(/[\\\]^-]/g, "\\$&")}]+`, "g");
  return [...text.matchAll(pattern)]
    .map((match) => ({ text: match[0].trim(), start: match.index, end: match.index + match[0].length }))
    .filter((entry) => entry.text);
}

/** @implements {Field} */
export class TextField {
  editing = false;
  #separators;
  #guessed;
  #writing = false;
  #composing = false;
  /** A whole list is arriving, which browsers may insert in several steps. */
  #pasting = false;
  /** @type {number | undefined} */
  #openStart;
  /** @type {string | undefined} */
  #reportedValue;
  /** One keystroke reads the field many times, and it may hold thousands of keywords. */
  #split = { value: "", entries: splitEntries("", "") };
  /** @type {(change: Change) => void} */
  #report = () => {};

  /** @param {HTMLElement} box @param {string} separators @param {boolean} guessed Whether the text may show others. */
  constructor(box, separators, guessed) {
    this.element = box;
    this.input = box;
    this.#separators = separators;
    this.#guessed = guessed;
  }

  get separators() {
    this.#entries();
    return this.#separators;
  }

  get #value() {
    return valueOf(this.input);
  }

  /** @param {string} text */
  split(text) {
    return splitEntries(text, this.separators).map((entry) => entry.text);
  }

  read() {
    return this.#entries().map(({ text }) => text);
  }

  saved() {
    return this.read();
  }

  /** @param {string[]} entries */
  lengthWith(entries) {
    return this.#value.length + (entries.length && this.#addition(entries).length);
  }

  /** @param {string[]} entries */
  add(entries) {
    const before = this.#value;
    const addition = this.#addition(entries);
    return this.#write(async () => {
      typeInto(this.input, addition, before.length);
      await pause();
      const added = this.#value.slice(before.length);
      // An editor that cuts the text short would leave half a keyword in the ad.
      if (added && added.length < addition.trimEnd().length && addition.startsWith(added)) {
        typeInto(this.input, "", before.length);
      }
      this.input.scrollTop = this.input.scrollHeight;
    });
  }

  /** @param {string} keyword */
  remove(keyword) {
    const entries = this.#entries();
    const index = entries.findLastIndex(({ text }) => {
      const parsed = parseKeyword(text);
      return parsed.keyword === keyword && !parsed.negative;
    });
    return this.#write(async () => {
      if (index < 0) return;
      if (index > 0) typeInto(this.input, "", entries[index - 1].end, entries[index].end);
      else typeInto(this.input, "", 0, entries[1] && this.#value.indexOf(entries[1].text, entries[1].start));
      await pause();
    });
  }

  /** @param {(change: Change) => void} report @param {AbortSignal} signal */
  watch(report, signal) {
    this.#report = report;
    /** @type {(type: string, listener: (event: any) => unknown) => void} */
    const on = (type, listener) =>
      this.input.addEventListener(type, (event) => this.#writing || listener(event), { signal });
    on("focus", () => this.sync());
    on("beforeinput", (event) => this.#beforeInput(event));
    on("input", (event) => this.#afterInput(event));
    on("compositionstart", () => (this.#composing = true));
    on("compositionend", ({ data }) => {
      this.#composing = false;
      // A Japanese word is committed a segment at a time, and each leaves the keyword open.
      this.#openStart = this.#openEntry()?.start;
      if (this.#separates(data)) this.#commit("user");
    });
    // This listens ahead of the page, which may be about to make a chip of the text.
    const pressed = (/** @type {KeyboardEvent} */ event) => {
      const { input } = this;
      if (this.#writing || event.composedPath()[0] !== input || !(input instanceof HTMLInputElement)) return;
      if (event.isComposing || event.keyCode === 229) return;
      if (["Enter", "Tab", ",", ";"].includes(event.key)) noteEntered(input);
      if (event.key === "Enter") this.finish();
    };
    addEventListener("keydown", pressed, { capture: true, signal });
    for (const type of ["keyup", "pointerup"])
      on(type, () => this.#openEntry()?.start === this.#openStart || this.finish());
    on("blur", async () => {
      // Switching windows, or a re-render that replaces the box, does not finish a keyword.
      await Promise.resolve();
      if (!this.input.isConnected || focused() === this.input) return;
      this.#composing = false;
      this.finish();
    });
  }

  sync() {
    if (!this.editing && !this.#writing && this.#value !== this.#reportedValue) this.#emit("page");
  }

  finish() {
    if (!this.editing || this.#composing) return;
    this.editing = this.#pasting = false;
    this.#emit("user");
  }

  resume() {
    if (focused() === this.input) this.#commit("user");
    else this.#emit("user");
  }

  /** @param {InputEvent} event */
  #beforeInput({ data, isComposing }) {
    if (this.#pasting) this.finish();
    this.sync();
    this.#pasting = !isComposing && this.#isList(data);
  }

  /** @param {InputEvent} event */
  #afterInput({ data, inputType = "", isComposing, isTrusted }) {
    if (!isTrusted && !inputType) return this.sync();
    this.editing = true;
    if (isComposing || this.#composing) return;
    const open = this.#openEntry();
    this.#openStart = open?.start;
    if (this.#pasting || this.#isList(data) || (inputType === "insertFromPaste" && data === null)) {
      this.#pasting = true;
      setTimeout(() => this.#pasting && this.finish());
    } else if (inputType.startsWith("history")) {
      this.#commit("history");
    } else if (!open || /^insert(LineBreak|Paragraph)/.test(inputType) || this.#separates(data)) {
      this.#commit("user");
    }
  }

  /** Reports everything but the entry under the caret as finished. @param {Change["by"]} by */
  #commit(by) {
    const open = this.#openEntry();
    this.editing = Boolean(open);
    this.#openStart = open?.start;
    this.#emit(by, open?.text);
  }

  /** @param {Change["by"]} by @param {string} [open] */
  #emit(by, open) {
    this.#reportedValue = this.#value;
    this.#report({ entries: this.read(), by, open });
  }

  /** @param {() => Promise<void>} edit */
  async #write(edit) {
    this.#writing = true;
    await edit().finally(() => (this.#writing = false));
    this.sync();
  }

  #entries() {
    const value = this.#value;
    if (value !== this.#split.value) {
      if (this.#guessed) this.#separators = withThoseUsed(this.#separators, value);
      this.#split = { value, entries: splitEntries(value, this.#separators) };
    }
    return this.#split.entries;
  }

  #openEntry() {
    const caret = caretOf(this.input);
    return this.#entries().find(({ start, end }) => start <= caret && caret <= end);
  }

  /** @param {string | null} text */
  #separates(text) {
    return [...`\n${this.separators}`].some((separator) => text?.includes(separator));
  }

  /** @param {string | null} text */
  #isList(text) {
    return splitEntries(text ?? "", this.separators).length > 1;
  }

  /** The text that appends these entries in the style that the user has been writing in. @param {string[]} entries */
  #addition(entries) {
    const value = this.#value;
    const [previous, last] = [this.#entries().at(-2), this.#entries().at(-1)];
    const gap = value.slice(last?.end ?? 0) || value.slice(previous?.end ?? 0, previous ? last?.start : 0);
    const separator =
      [...`\n${this.separators}`].find((mark) => mark !== " " && gap.includes(mark)) ?? this.separators[0];
    const before = value.includes(` ${separator}`) && separator === "|" ? " " : "";
    const joint =
      /\s/.test(separator) || (value.includes(separator) && !value.includes(`${separator} `))
        ? separator
        : `${before}${separator} `;
    const list = entries.join(joint);
    if (!last) return list;
    const ending = value.slice(last.end);
    return ending ? list + (ending.includes("\n") ? "\n" : ending) : joint + list;
  }
}
