// The panel takes its own room in the page's flow, so it can cover neither the field nor the save button.

import { all, h, one } from "../common/dom.js";
import { BUTTON, CONTROL } from "../editors/labels.js";

/** @type {WeakMap<HTMLElement, {field: HTMLElement, row?: HTMLElement}>} Where each panel was last put. */
const placed = new WeakMap();

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} [field] With none, the panel ends the page.
 * @param {HTMLElement[]} [parts] The controls that make up the field.
 */
export function place(panel, field = document.body, parts = []) {
  const alone = field === document.body;
  panel.toggleAttribute("dark", isDark(field));
  if (panel.isConnected && placed.get(panel)?.field === field) return;
  takeAway(panel);
  const slot = one(document, "[data-keykin-slot]");
  const home = slot ?? (alone ? (one(document, "main") ?? field) : undefined);
  const anchor = home ? undefined : anchorOf(field, parts);
  const cell = anchor?.closest("td");
  // In the field's own cell, the panel would push a vertically centred label down.
  const row = cell && cell === anchor?.parentElement && cell.cellIndex > 0 ? rowBelow(cell, panel) : undefined;
  panel.toggleAttribute("slotted", Boolean(slot));
  placed.set(panel, { field, row });
  if (home) home.append(panel);
  else if (!row) anchor?.after(panel);
}

/** @param {HTMLElement} panel */
export function takeAway(panel) {
  placed.get(panel)?.row?.remove();
  panel.remove();
}

/** @param {HTMLTableCellElement} cell @param {HTMLElement} panel */
function rowBelow(cell, panel) {
  const { cells } = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const row = h("tr", {}, ...[...cells].map((other) => h("td", { colspan: other.colSpan }, other === cell && panel)));
  cell.parentElement?.after(row);
  return row;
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
  for (let box = element === document.body ? element : element.parentElement; box; box = box.parentElement) {
    const [red, green, blue, alpha = 1] = /^rgba?\((.*)\)/
      .exec(getComputedStyle(box).backgroundColor)?.[1]
      .split(",")
      .map(Number) ?? [0, 0, 0, 0];
    if (alpha > 0.5) return 0.3 * red + 0.59 * green + 0.11 * blue < 100;
  }
  return false;
}
