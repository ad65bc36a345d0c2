// Tag widgets: where each keeps its text box and its chips. A new widget is one more row.

import { all, ancestors, one, textOf } from "../common/dom.js";

/** @typedef {{root: string, input: string, chip: string}} Widget */

/** @type {Widget[]} */
const WIDGETS = [
  { root: ".tagify", input: ".tagify__input", chip: ".tagify__tag:not(.tagify--hide, .tagify--notAllowed)" },
  { root: ".select2-container", input: ".select2-search__field", chip: ".select2-selection__choice" },
  { root: ".ts-wrapper.multi", input: ".ts-control input", chip: ".ts-control > [data-value]" },
  { root: ".choices", input: "input.choices__input--cloned", chip: ".choices__list--multiple > [data-item]" },
  { root: ".MuiAutocomplete-root", input: "input.MuiAutocomplete-input", chip: ".MuiChip-root" },
  {
    // react-select, with generated class names or with a prefix of the page's choosing.
    root: "[class*='-container']:has(> [class*='-control'], > [class*='__control'])",
    input: "input[role=combobox]",
    chip: "[class*='-multiValue'], [class*='__multi-value']:not([class*='__multi-value__'])",
  },
];

export const REMOVE_BUTTON = "button, [role=button], .remove, .MuiChip-deleteIcon";
const CROSS = /(?<!\s)\s*[×✕✖✗⨯]\uFE0F?$/;
const REMOVES = /^([×✕✖✗⨯x]\uFE0F?$|remove|delete|remover)/i;
const BOX = "input:not([type=hidden])";
const HOME_MADE_CHIP = ".tag, .chip, .token, [data-tag]";
const HOME_MADE_ROOT = /(^|[\s_-])(tags?|chips?|tokens?)[_-]?(input|field|box|editor)|(^|\s)chips(\s|$)/i;
const ASKS_FOR_ENTER =
  /enter (to add|after each|para adicionar)|(and|then|,) (press|hit) enter|e (pressione|tecle) enter/i;

/** The text that the user last ended with Enter or the like, by box. @type {WeakMap<Element, string>} */
const entered = new WeakMap();
/** Home-made widgets, which stay known when their last chip has gone. @type {WeakMap<Element, {widget: Widget, root: HTMLElement}>} */
const learnt = new WeakMap();

/** @param {HTMLElement} box If its text turns up beside it, it makes chips. */
export function noteEntered(box) {
  if (box instanceof HTMLInputElement) entered.set(box, box.value.trim().toLowerCase());
}

/** @param {HTMLElement} element */
const removes = (element) =>
  [element.textContent, element.ariaLabel, element.title].some((words) => REMOVES.test(words?.trim() ?? ""));

/** @param {HTMLElement} chip */
export const removeButtonOf = (chip) => one(chip, REMOVE_BUTTON) ?? all(chip, "*").findLast(removes);

/** @param {HTMLElement} chip */
export function chipText(chip) {
  const text = textOf(chip, REMOVE_BUTTON).replace(CROSS, "");
  const last = chip.lastElementChild;
  return last?.textContent === "x" && !last.matches(REMOVE_BUTTON) && last.previousSibling
    ? text.slice(0, -1).trim()
    : text;
}

/**
 * The widget that a control is part of, or that stands in for it.
 * @param {HTMLElement} control
 * @returns {{widget: Widget, root: HTMLElement} | undefined}
 */
export function widgetOf(control) {
  const replaced = control.matches("select, .tagify + *, .tomselected, .select2-hidden-accessible");
  for (const widget of WIDGETS) {
    const neighbours = replaced
      ? [control.nextElementSibling, control.matches(".tagify + *") && control.previousElementSibling]
      : [];
    const root = control.closest(widget.root) ?? neighbours.find((other) => other && other.matches(widget.root));
    if (root instanceof HTMLElement && one(root, widget.input)) return { widget, root };
  }
  if (!(control instanceof HTMLInputElement)) return;
  const found = learnt.get(control)?.root.contains(control) ? learnt.get(control) : homeMade(control);
  if (found && found.widget.chip !== HOME_MADE_CHIP) learnt.set(control, found);
  return found;
}

/** Chips of any class: those with a remove button, or the one that holds what the user has just entered. @param {HTMLInputElement} box */
function homeMade(box) {
  const roots = ancestors(box)
    .slice(0, 3)
    .filter((parent) => all(parent, `${BOX}, textarea`).length === 1);
  const text = box.value ? undefined : entered.get(box);
  for (const root of roots) {
    const beside = all(root, "*").filter(
      (element) => !element.contains(box) && !element.closest("[role=alert], [role=status]"),
    );
    const removable = beside.findLast((element) => !element.childElementCount && removes(element))?.parentElement;
    const holder = text ? beside.findLast((element) => chipText(element).toLowerCase() === text) : undefined;
    const around =
      holder &&
      [holder, holder.parentElement].find((element) => element && beside.includes(element) && removeButtonOf(element));
    const chip =
      around ?? holder ?? (removable && beside.includes(removable) && chipText(removable) ? removable : undefined);
    if (chip) return { root, widget: { root: "", input: BOX, chip: selectorOfKind(chip) } };
  }
  // With no chip to go by yet, only a wrapper's class or the box's own words show what it is.
  const root = roots
    .slice(0, 2)
    .find(
      (parent) =>
        HOME_MADE_ROOT.test(parent.className) || ASKS_FOR_ENTER.test(`${box.placeholder} ${parent.textContent}`),
    );
  return root && { root, widget: { root: "", input: BOX, chip: HOME_MADE_CHIP } };
}

/** A selector for this chip and its like. @param {HTMLElement} chip */
function selectorOfKind(chip) {
  /** @param {Element} element */
  const kind = ({ localName, classList }) =>
    localName + (classList.length ? `.${CSS.escape(classList[0])}` : ":not([class])");
  return chip.classList.length ? kind(chip) : `${kind(/** @type {Element} */ (chip.parentElement))} > ${kind(chip)}`;
}
