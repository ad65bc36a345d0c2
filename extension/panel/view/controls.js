import { h } from "../../common/dom.js";
import { icon } from "../../common/icons.js";

/** @param {Parameters<typeof icon>[0]} picture @param {string} name @param {() => unknown} click @param {string} [kind] */
export function iconButton(picture, name, click, kind = "") {
  return h(
    "button",
    { type: "button", class: `icon-button ${kind}`, "aria-label": name, title: name, click },
    icon(picture),
  );
}

/** @param {string} name @param {() => unknown} click @param {string} [kind] */
export function button(name, click, kind = "") {
  return h("button", { type: "button", class: `button ${kind}`, click }, name);
}

/** @param {string} name @param {[string, string][]} options Values and their words. @param {(value: string) => unknown} choose */
export function select(name, options, choose) {
  return h(
    "select",
    { "aria-label": name, title: name, change: ({ target }) => choose(target.value) },
    ...options.map(([value, words]) => h("option", { value }, words)),
  );
}

/** Redraws only when what is drawn has changed, so that the focus and a click in progress survive. */
export function redrawer() {
  let drawn = "";
  /** @param {unknown} state @param {() => void} draw */
  return (state, draw) => {
    if (JSON.stringify(state) !== drawn) draw();
    drawn = JSON.stringify(state);
  };
}

/** The second click of a double click must not press whatever the first has put under the pointer. @param {HTMLElement} frame */
export function ignoreStrayClicks(frame) {
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const check = (event) => {
    const control = /** @type {Element} */ (event.target).closest("button, .row");
    if (event.detail === 1) first = control;
    if (event.detail < 2 || control === first) return;
    event.preventDefault();
    event.stopPropagation();
  };
  frame.addEventListener("click", check, true);
}

/** @param {ShadowRoot} root @param {string} styles */
export function addStyles(root, styles) {
  try {
    // Unlike a <style> element, this is not subject to the page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
  } catch {
    // Older Firefox keeps adopted sheets from content scripts, but exempts their <style> elements.
    root.append(h("style", {}, styles));
  }
}
