// The only code that changes the ad. It checks the limits first, reads the field back after, and says what came of it.

import { focused } from "../common/dom.js";
import { t } from "../common/i18n.js";

/** @import { AtField } from "./controller.js" */
/** @import { Offer, Session } from "./session.js" */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Quick clicks write one after the other, and the focus goes back to where it was.
 * @param {AtField} panel @param {Session} session @param {() => Promise<void>} write
 */
function inTurn(panel, session, write) {
  queue = queue
    .then(async () => {
      panel.editor.field.finish();
      panel.editor.field.sync();
      // The click was meant for an ad that has since left the field.
      if (session !== panel.state.session) return;
      const before = focused();
      await write().finally(() => {
        session.expectNothing();
        before?.focus({ preventScroll: true });
      });
    })
    .catch(console.error);
}

/** @param {AtField} panel @param {Session} session @param {Map<string, Offer>} offers */
export function addKeywords(panel, session, offers) {
  inTurn(panel, session, async () => {
    const { editor, preferences, view } = panel;
    const match = (editor.profile?.match_types && preferences.values.match) || "broad";
    const wanted = [...offers.keys()].filter((keyword) => !session.keywords.has(keyword));
    const allowed = wanted.filter(editor.allows());
    editor.recall(allowed);
    const writable = allowed.filter((keyword) => editor.spell(keyword, match));
    const entries = writable.map((keyword) => editor.spell(keyword, match));
    while (entries.length && !editor.fits(entries)) entries.pop();
    const fitting = writable.slice(0, entries.length);

    for (const keyword of fitting) session.expect(keyword, offers.get(keyword));
    if (entries.length) await editor.field.add(entries);
    panel.events.emit("written");
    const done = fitting.filter((keyword) => session.keywords.has(keyword));
    const problem =
      (done.length < fitting.length && t("notWritten")) ||
      (done.length < writable.length && t("fieldFull")) ||
      (done.length < allowed.length && t("notThatMatch")) ||
      (done.length < wanted.length && t("notAllowed"));
    const message = [done.length && counted("added", done), problem].filter(Boolean).join(". ");
    if (message) view.say(message, { problem: Boolean(problem), undoes: done });
  });
}

/** @param {AtField} panel @param {Session} session @param {string[]} keywords */
export function removeKeywords(panel, session, keywords) {
  inTurn(panel, session, async () => {
    for (const keyword of keywords.filter((other) => session.wasAccepted(other)).reverse()) {
      session.expect(keyword);
      await panel.editor.field.remove(panel.editor.spell(keyword));
    }
    const problem = keywords.some((keyword) => session.keywords.has(keyword));
    panel.view.say(problem ? t("notRemoved") : counted("removed", keywords), { problem });
  });
}

/** @param {"added" | "removed"} verb @param {string[]} keywords */
const counted = (verb, keywords) =>
  keywords.length === 1 ? t(`${verb}One`, keywords[0]) : t(`${verb}Many`, keywords.length);
