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
