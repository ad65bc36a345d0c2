// Writing as the user's keyboard would, which keeps a framework's state and the browser's undo.

import { focused } from "../common/dom.js";

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export function isTextBox(element) {
  return element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
}

/** @param {HTMLElement} input A text box, or editable content. */
export function valueOf(input) {
  return isTextBox(input) ? input.value : (input.textContent ?? "").replaceAll("\u200b", "");
}

/**
 * Replaces a range of the text, or all of it.
 * @param {HTMLElement} input @param {string} text @param {number} [start] @param {number} [end]
 */
export function typeInto(input, text, start = 0, end = valueOf(input).length) {
  if (!text && start === end) return;
  input.focus({ preventScroll: true });
  // The command goes to whatever has the focus, and a disabled or hidden field takes none.
  if (focused() !== input) return;
  if (isTextBox(input)) input.setSelectionRange(start, end);
  else getSelection()?.selectAllChildren(input);
  document.execCommand(text ? "insertText" : "delete", false, text);
}

/** @param {HTMLElement} input @param {"Enter" | "Backspace" | "Shift"} key */
export function press(input, key) {
  const keyCode = { Enter: 13, Backspace: 8, Shift: 16 }[key];
  for (const type of ["keydown", "keyup"]) {
    input.dispatchEvent(new KeyboardEvent(type, { key, code: key, keyCode, bubbles: true, cancelable: true }));
  }
}

/** @param {Element} element Widgets differ in which part of a click they listen for. */
export function click(element) {
  for (const type of ["mousedown", "mouseup", "click"]) {
    if (element.isConnected) element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
  }
}
