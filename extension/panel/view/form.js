// The card that says which parts of the form are read, each with the means to change it.

import { h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { PARTS } from "../../editors/parts.js";
import { button, iconButton, select } from "./controls.js";

/** @import { Child } from "../../common/dom.js" */
/** @import { FormChoices, Part } from "../../editors/contract.js" */
/** @import { Editor } from "../../editors/editor.js" */
/** @import { Control } from "../../editors/labels.js" */

const SEPARATORS = { "\n": "lines", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces" };

/** @param {Control} control */
const nameOf = (control) => control.label || control.identifiers.trim() || t("unnamedField");

/**
 * @param {Editor} editor
 * @param {{point: (what: "field" | "save" | Part) => unknown, correct: (change: Partial<FormChoices>) => void, saved: () => void}} actions
 */
export function formCard(editor, { point, correct, saved }) {
  /** @param {"field" | "save" | Part} what @param {string} value @param {Child} [extra] */
  const row = (what, value, extra) => [
    h("dt", {}, t(`part_${what}`)),
    h(
      "dd",
      { "data-part": what },
      h("span", { class: value ? "text" : "text unread" }, value || t(what === "save" ? "automatic" : "notRead")),
      extra,
      iconButton("target", t("pointAt", t(`part_${what}`)), () => point(what)),
    ),
  ];
  const { choices, field } = editor;
  const options = Object.entries(SEPARATORS).map(([value, name]) => /** @type {[string, string]} */ ([value, t(name)]));
  const separator = select(t("separator"), [["", t("automatic")], ...options], (chosen) =>
    correct({ separator: chosen || undefined }),
  );
  separator.value = choices.separator ?? "";

  const parts = PARTS.flatMap((part) => {
    const names = editor.controlsOf(part).map(nameOf).join(", ");
    return row(
      part,
      names,
      names && iconButton("close", t("doNotRead", t(`part_${part}`)), () => correct({ [part]: "" })),
    );
  });
  const forget = choices.save && iconButton("close", t("removeOne", choices.save), () => correct({ save: undefined }));
  return h(
    "div",
    { class: "form-card" },
    h("strong", {}, t("formTitle")),
    h(
      "dl",
      {},
      ...row("field", nameOf(editor.control)),
      ...(field.separators ? [h("dt", {}, t("separator")), h("dd", {}, separator)] : []),
      ...parts,
      ...row("save", choices.save ?? "", forget),
    ),
    editor.profile?.saved && button(t("iSaved"), saved),
  );
}
