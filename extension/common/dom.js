/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. Strings become text, never markup. A function is a listener, as in `{click: save}`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children Those that are falsy are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** @param {ParentNode} root @param {string} selector */
export function all(root, selector) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {ParentNode} root @param {string} selector */
export function one(root, selector) {
  return /** @type {HTMLElement | null} */ (root.querySelector(selector));
}

/** @param {Element} element Its ancestors below the body, nearest first. */
export function ancestors(element) {
  const found = [];
  for (let node = element.parentElement; node && node !== document.body; node = node.parentElement) found.push(node);
  return found;
}

/** @param {Element} element */
export function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** The focused element, also inside shadow roots. */
export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return /** @type {HTMLElement | null} */ (element);
}

/** @param {Event} event Where it began, also inside shadow roots. */
export function targetOf(event) {
  const [target] = event.composedPath();
  return target instanceof HTMLElement ? target : /** @type {Node} */ (target).parentElement;
}

/**
 * An element's words, without those of the descendants that match `without`.
 * @param {Node} node @param {string} without
 * @returns {string}
 */
export function textOf(node, without) {
  /** @type {(child: Node) => string} */
  const gather = (child) => {
    if (child instanceof Text) return child.data;
    return child instanceof Element && !child.matches(without) ? [...child.childNodes].map(gather).join("") : "";
  };
  return [...node.childNodes].map(gather).join("").replace(/\s+/g, " ").trim();
}

/** @param {number} [milliseconds] */
export function pause(milliseconds = 0) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Waits for a page that updates in its own time, and says whether the condition came true.
 * @param {() => unknown} condition @param {number} [milliseconds]
 */
export async function until(condition, milliseconds = 1000) {
  const deadline = performance.now() + milliseconds;
  do await pause(4);
  while (!condition() && performance.now() < deadline);
  return Boolean(condition());
}
