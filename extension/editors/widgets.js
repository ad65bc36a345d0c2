// Tag widgets: where each keeps its text box and its chips. A new widget is one more row.

import { ancestors, one } from "../common/dom.js";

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

const HOME_MADE_CHIP = ".tag, .chip, .token, [data-tag]";
const HOME_MADE_ROOT = /(^|[\s_-])(tags?|chips?|tokens?)[_-]?(input|field|box|editor)|(^|\s)chips(\s|$)/i;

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
  const root = ancestors(control)
    .slice(0, 2)
    .filter(
      (box) => control.matches("input") && box.querySelectorAll("input:not([type=hidden]), textarea").length === 1,
    )
    .find((box) => HOME_MADE_ROOT.test(box.className) || one(box, HOME_MADE_CHIP)?.querySelector("button"));
  return root && { root, widget: { root: "", input: "input:not([type=hidden])", chip: HOME_MADE_CHIP } };
}
