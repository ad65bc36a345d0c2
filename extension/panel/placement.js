// The panel takes its own room in the page's flow, so it can cover neither the field nor the save button.

import { all, one } from "../common/dom.js";
import { BUTTON, CONTROL } from "../editors/labels.js";

/** @type {WeakMap<HTMLElement, HTMLElement>} The field that each panel was last put beside. */
const placed = new WeakMap();

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} [field] With none, the panel floats in a corner.
 * @param {HTMLElement[]} [parts] The controls that make up the field.
 */
export function place(panel, field, parts = []) {
  panel.toggleAttribute("floating", !field);
  panel.toggleAttribute("dark", isDark(field ?? document.body));
  if (!field) return document.body.append(panel);
  if (panel.isConnected && placed.get(panel) === field) return;
  placed.set(panel, field);
  const slot = one(document, "[data-keykin-slot]");
  panel.toggleAttribute("slotted", Boolean(slot));
  if (slot) slot.append(panel);
  else anchorOf(field, parts).after(panel);
}

/** The field with its label, help text and whatever shares its line. @param {HTMLElement} field @param {HTMLElement[]} parts */
function anchorOf(field, parts) {
  // Tagify's original follows it, and must go on doing so.
  let anchor = parts.find((part) => part === field.nextElementSibling) ?? field;
  for (
    let parent = anchor.parentElement;
    parent && !parent.matches("body, form, td, dialog");
    parent = parent.parentElement
  ) {
    const { display, flexDirection, overflowY } = getComputedStyle(parent);
    const tight = parent.offsetHeight < field.offsetHeight + 120;
    const sideways = display.startsWith("inline") || (display === "flex" && flexDirection.startsWith("row"));
    const others = all(parent, `${CONTROL}, ${BUTTON}`).some(
      (other) => !parts.includes(other) && !field.contains(other),
    );
    if (!parent.matches("label") && !(tight && (sideways || !others || overflowY !== "visible"))) break;
    anchor = parent;
  }
  return anchor;
}

/** Whether the page is dark around this element, whatever the system's colour scheme. @param {HTMLElement} element */
function isDark(element) {
  for (let box = element.parentElement; box; box = box.parentElement) {
    const [red, green, blue, alpha = 1] = /^rgba?\((.*)\)/
      .exec(getComputedStyle(box).backgroundColor)?.[1]
      .split(",")
      .map(Number) ?? [0, 0, 0, 0];
    if (alpha > 0.5) return 0.3 * red + 0.59 * green + 0.11 * blue < 100;
  }
  return false;
}
