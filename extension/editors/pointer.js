// Lets the user point at a field or a button, with a click or with Tab and Enter.

import { targetOf } from "../common/dom.js";
import { BUTTON, Control, CONTROL } from "./labels.js";
import { widgetOf } from "./widgets.js";

/** @param {HTMLElement} target */
export function controlAt(target) {
  const element = /** @type {HTMLElement | null} */ (widgetOf(target) ? target : target.closest(CONTROL));
  const control = element && new Control(element);
  return control?.isUsable ? control : undefined;
}

/** @param {HTMLElement} target */
export function buttonAt(target) {
  const root = /** @type {HTMLElement | null} */ (target.closest(`${BUTTON}, a`));
  return root ? { root } : undefined;
}

/**
 * Resolves to what the user chooses, or to nothing on Escape or when `signal` aborts. The page never gets the click.
 * @template {{root: HTMLElement}} Choice
 * @param {(target: HTMLElement) => Choice | undefined} choiceAt
 * @param {AbortSignal} signal
 * @returns {Promise<Choice | undefined>}
 */
export function pointAt(choiceAt, signal) {
  const done = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([signal, done.signal]) };
  /** @type {Animation | undefined} An animation outlines a control without touching the page's markup. */
  let outline;

  /** @param {Event} event */
  const choiceOf = (event) => {
    const target = targetOf(event);
    return target && !isInPanel(event) ? choiceAt(target) : undefined;
  };

  return new Promise((resolve) => {
    options.signal.addEventListener("abort", () => {
      outline?.cancel();
      resolve(undefined);
    });
    /** @param {Event} event */
    const highlight = (event) => {
      outline?.cancel();
      outline = choiceOf(event)?.root.animate({ outline: "3px solid #6d5ef5" }, { fill: "forwards" });
    };
    /** @param {Event} event */
    const choose = (event) => {
      const key = event instanceof KeyboardEvent ? event.key : "Enter";
      const choice = key === "Enter" ? choiceOf(event) : undefined;
      if (key === "Escape") done.abort();
      if (!choice) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      resolve(choice);
      done.abort();
    };
    for (const type of ["pointerover", "focusin"]) addEventListener(type, highlight, options);
    for (const type of ["click", "keydown"]) addEventListener(type, choose, options);
  });
}

/** @param {Event} event */
export function isInPanel(event) {
  return event.composedPath().some((node) => node instanceof Element && node.matches("keykin-panel"));
}
