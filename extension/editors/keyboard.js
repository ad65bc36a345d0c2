// Writing as the user's keyboard would, which keeps a framework's state and the browser's undo.

import { focused } from "../common/dom.js";

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export function isTextBox(element) {
  return element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
}

/**
 * Editable content as plain text, with the offset in that text at which each piece starts.
 * @param {HTMLElement} element @param {Range} [end] Reads no further than the start of this.
 */
function flatten(element, end) {
  /** @type {{node: Node, start: number}[]} */
  const pieces = [];
  let text = "";
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && !(end && end.comparePoint(node, 0) > 0); node = walker.nextNode()) {
    const isLine = /^(DIV|P|LI)$/.test(node.nodeName);
    // A break that ends its line only keeps the line from collapsing.
    if ((isLine && node.previousSibling) || (node.nodeName === "BR" && node.nextSibling)) text += "\n";
    if (isLine || node instanceof Text) pieces.push({ node, start: text.length });
    if (node instanceof Text) text += node === end?.startContainer ? node.data.slice(0, end.startOffset) : node.data;
  }
  return { text: text.replaceAll("\u00a0", " "), pieces };
}

/** @param {HTMLElement} input A text box, or editable content. */
export function valueOf(input) {
  return isTextBox(input) ? input.value : flatten(input).text.replace(/\n\n$/, "\n");
}

/** @param {HTMLElement} input */
export function caretOf(input) {
  if (isTextBox(input)) return input.selectionStart ?? 0;
  const selection = getSelection();
  return selection?.rangeCount ? flatten(input, selection.getRangeAt(0)).text.length : 0;
}

/** @param {HTMLElement} input @param {number} start @param {number} end */
function select(input, start, end) {
  if (isTextBox(input)) return input.setSelectionRange(start, end);
  const { text, pieces } = flatten(input);
  if (start === 0 && end >= text.length) return getSelection()?.selectAllChildren(input);
  /** @param {number} offset @returns {[Node, number]} */
  const point = (offset) => {
    const piece = pieces.findLast(({ start }) => start <= offset);
    if (!piece) return [input, 0];
    if (!(piece.node instanceof Text)) return [piece.node, 0];
    const within = offset - piece.start;
    return within <= piece.node.length ? [piece.node, within] : [input, input.childNodes.length - 1];
  };
  getSelection()?.setBaseAndExtent(...point(start), ...point(end));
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
  select(input, start, end);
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
