// Lets the user point at the keyword field, with a click or with Tab and Enter.

import { targetOf } from "../common/dom.js";
import { Control, CONTROL } from "./labels.js";
import { widgetOf } from "./widgets.js";

/**
 * Resolves to the chosen control, or to nothing on Escape or when `signal` aborts.
 * @param {() => void} onRefusal Called for a search box or a box of negative keywords.
 * @param {AbortSignal} signal
 * @returns {Promise<Control | undefined>}
 */
export function pointAtField(onRefusal, signal) {
  const done = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([signal, done.signal]) };
  /** @type {Animation | undefined} An animation outlines a control without touching the page's markup. */
  let outline;

  /** @param {Event} event */
  const controlAt = (event) => {
    const target = targetOf(event);
    const control = target && (target.matches(CONTROL) || widgetOf(target)) ? new Control(target) : undefined;
    return control?.isUsable ? control : undefined;
  };

  return new Promise((resolve) => {
    options.signal.addEventListener("abort", () => {
      outline?.cancel();
      resolve(undefined);
    });
    /** @param {Event} event */
    const highlight = (event) => {
      outline?.cancel();
      outline = controlAt(event)?.root.animate({ outline: "3px solid #6d5ef5" }, { fill: "forwards" });
    };
    /** @param {Event} event */
    const choose = (event) => {
      const key = event instanceof KeyboardEvent ? event.key : "Enter";
      const control = key === "Enter" ? controlAt(event) : undefined;
      if (key === "Escape") done.abort();
      if (!control) return;
      event.preventDefault();
      if (control.isNegative || control.isSearch) return onRefusal();
      resolve(control);
      done.abort();
    };
    for (const type of ["pointerover", "focusin"]) addEventListener(type, highlight, options);
    for (const type of ["click", "keydown"]) addEventListener(type, choose, options);
  });
}
