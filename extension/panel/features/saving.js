// Sees the ad saved: by its button, by the editor's confirmation, at a wizard's last step, or on the user's word.

import { pause } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { currentPlace } from "../../editors/addresses.js";
import { confirmations, findConfirmation, watchButtons } from "../../editors/saves.js";
import { questionNotice } from "../view/notices.js";

/** @import { SaveKind } from "../../editors/contract.js" */
/** @import { PageFeature } from "../controller.js" */
/** @import { Save } from "../state.js" */

/** How long the backend gets before the panel says that the ad is waiting. */
const PATIENCE_MS = 1000;
const LAST_POLL_MS = 3000;

/** @type {PageFeature} */
export function saving(panel, signal) {
  const { state, view, events, host } = panel;
  /** Confirmations that were on the page before the submit. */
  let earlier = new Map();
  let inWizard = false;
  let reports = 0;

  /** The editor, if a save on this page can be its ad's. Only a confirmation shows that of a field which has gone. */
  function savingEditor() {
    const { editor } = panel;
    return editor?.profile?.saved || (editor?.isIntact && editor.place === currentPlace()) ? editor : undefined;
  }

  /** @param {SaveKind} kind @param {{byUser?: boolean}} [options] */
  function submit(kind, { byUser = false } = {}) {
    const editor = savingEditor();
    if (!editor) return kind !== "next" && state.draft?.kind === "next" && state.publish();
    const confirmation = byUser ? undefined : editor.profile?.saved;
    if (confirmation && kind === "next") return;
    editor.field.finish();
    editor.field.sync();
    earlier = confirmation ? confirmations(confirmation) : new Map();
    state.submit({ ad: editor.readAd(), kind, signal: confirmation, knownId: editor.id, form: editor.choices });
  }

  function look() {
    const confirmation = state.draft?.signal && findConfirmation(state.draft.signal, earlier);
    if (confirmation) state.publish(confirmation);
    offerButton();
    const waits = state.draft?.kind === "next" && !view.hasField;
    if (waits === inWizard) return;
    inWizard = waits;
    const notice = questionNotice(t("wizard"), t("wizardText"), [
      [t("iSaved"), () => events.emit("saved")],
      [t("pointSave"), () => events.emit("point", "save")],
      [t("discard"), leaveWizard],
    ]);
    view.pin("wizard", waits ? notice : undefined, { needsNoField: true });
  }

  function leaveWizard() {
    if (state.draft?.kind !== "next") return;
    state.abandon();
    look();
  }

  function offerButton() {
    const { session } = state;
    view.set({ unsaved: Boolean(session?.hasBegun && session.keywords.size && !panel.editor?.profile?.saved) });
  }

  /** Says "recorded" only once the backend has said so. @param {Save} save */
  async function report({ session }) {
    const [turn, since, current] = [++reports, Date.now(), state.session];
    let waiting = false;
    for (let delay = 40; !signal.aborted && turn === reports; delay = Math.min(delay * 1.5, LAST_POLL_MS)) {
      await pause(delay);
      const reply = await host.call("receipt", { session });
      if (state.session !== current && state.session?.hasBegun) return;
      if (reply.fault === "refused") return view.say(t("notRecorded", reply.detail ?? ""), { problem: true });
      if (!reply.fault && reply.value) return view.say(t("published"));
      if (!waiting && (waiting = Date.now() - since > PATIENCE_MS)) view.say(t("notYetRecorded"));
    }
  }

  watchButtons(
    {
      editor: savingEditor,
      form: () => panel.editor?.choices ?? state.draft?.form,
      inWizard: () => state.draft?.kind === "next",
      isPointing: () => view.isPointing,
      onSave: submit,
      onLeave: leaveWizard,
    },
    signal,
  );
  events.on(signal, {
    looked: look,
    leaving: look,
    keywords: offerButton,
    saved: () => submit("told", { byUser: true }),
    published(save) {
      offerButton();
      if (state.session?.account) void report(save);
    },
  });
}
