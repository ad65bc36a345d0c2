// Shows which parts of the form Keykin reads, and lets the user put that right by pointing.

import { t } from "../../common/i18n.js";
import { choicesFor, selectorFor } from "../../editors/locate.js";
import { buttonAt, controlAt, pointAt } from "../../editors/pointer.js";
import { buttonKey } from "../../editors/saves.js";
import { formCard } from "../view/form.js";
import { pointingNotice, questionNotice } from "../view/notices.js";

/** @import { FormChoices, Part } from "../../editors/contract.js" */
/** @import { PageFeature } from "../controller.js" */

/** @type {PageFeature} */
export function corrections(panel, signal) {
  const { view, events, preferences, state } = panel;
  let pointing = new AbortController();
  let isOpen = false;

  /** @param {Partial<FormChoices>} change @param {FormChoices} [form] */
  function correct(change, form = panel.editor?.choices ?? state.draft?.form) {
    if (form) preferences.keepForm(Object.assign(form, change));
    events.emit("corrected");
    draw();
  }

  /** @param {"field" | "save" | Part} what */
  async function point(what) {
    pointing.abort();
    pointing = new AbortController();
    const until = AbortSignal.any([signal, pointing.signal]);
    view.pin(
      "pointing",
      pointingNotice(t(`pointing_${what}`), () => pointing.abort()),
      { needsNoField: true },
    );
    const { signal: own } = pointing;
    const button = what === "save" ? await pointAt(buttonAt, until) : undefined;
    const control = what === "save" ? undefined : await pointAt(controlAt, until);
    if (own === pointing.signal) view.pin("pointing");
    if (button) correct({ save: buttonKey(button.root) });
    if (!control) return;
    if (what !== "field") return correct({ [what]: selectorFor(control) });

    const use = () => {
      view.pin("pointing");
      if (control.root !== panel.editor?.control.root) correct({}, choicesFor(control));
      panel.editor?.field.input.focus();
    };
    const doubt = control.isNegative ? t("looksNegative") : control.isSearch ? t("looksLikeSearch") : "";
    if (!doubt) return use();
    const notice = questionNotice(doubt, t("useItText"), [
      [t("pointAgain"), () => point("field")],
      [t("useIt"), use],
    ]);
    view.pin("pointing", notice, { needsNoField: true });
  }

  function draw() {
    const { editor } = panel;
    view.set({ formOpen: isOpen });
    view.pin(
      "form",
      isOpen && editor ? formCard(editor, { point, correct, saved: () => events.emit("saved") }) : undefined,
    );
  }

  events.on(signal, {
    point,
    showForm() {
      isOpen = !isOpen;
      draw();
    },
  });
}
