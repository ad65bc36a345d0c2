// The only code that changes the ad. It checks the limits first and reads the field back after.

import { focused } from "../common/dom.js";
import { blockedBy, obeys, withMatchMarks } from "../common/keywords.js";

/** @import { Editor } from "../editors/editor.js" */
/** @import { Offer, Session } from "./session.js" */

/** @typedef {{done: string[], problem?: "fieldFull" | "notAllowed" | "notWritten" | "notRemoved"}} Outcome */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Quick clicks write one after the other, and the focus goes back to where it was.
 * @param {Session} session @param {() => Promise<Outcome>} write
 */
function inTurn(session, write) {
  const outcome = queue.then(async () => {
    const before = focused();
    return write().finally(() => {
      session.expectNothing();
      before?.focus({ preventScroll: true });
    });
  });
  queue = outcome.catch(console.error);
  return outcome;
}

/**
 * A test for the keywords that the ad can take as it stands.
 * @param {Editor} editor
 * @returns {(keyword: string) => boolean}
 */
export function allowedIn(editor) {
  const isBlocked = blockedBy(editor.readContext().negatives ?? []);
  return (keyword) => obeys(keyword, editor.rules) && !isBlocked(keyword);
}

/** @param {() => Editor} getEditor @param {Session} session @param {Map<string, Offer>} offers @param {string} match */
export function addKeywords(getEditor, session, offers, match) {
  return inTurn(session, async () => {
    const editor = getEditor();
    editor.field.finish();
    editor.field.sync();
    const wanted = [...offers.keys()].filter((keyword) => !session.keywords.has(keyword));
    const allowed = wanted.filter(allowedIn(editor));
    const entries = allowed.map((keyword) => withMatchMarks(keyword, match));
    while (entries.length && !editor.fits(entries)) entries.pop();
    const fitting = allowed.slice(0, entries.length);

    for (const keyword of fitting) session.expect(keyword, offers.get(keyword));
    if (entries.length) await editor.field.add(entries);
    const done = fitting.filter((keyword) => session.keywords.has(keyword));
    if (done.length < fitting.length) return { done, problem: "notWritten" };
    if (done.length < allowed.length) return { done, problem: "fieldFull" };
    return { done, problem: done.length < wanted.length ? "notAllowed" : undefined };
  });
}

/** @param {() => Editor} getEditor @param {Session} session @param {string[]} keywords */
export function removeKeywords(getEditor, session, keywords) {
  return inTurn(session, async () => {
    getEditor().field.finish();
    for (const keyword of keywords.filter((other) => session.wasAccepted(other)).reverse()) {
      session.expect(keyword);
      await getEditor().field.remove(keyword);
    }
    const done = keywords.filter((keyword) => !session.keywords.has(keyword));
    return { done, problem: done.length < keywords.length ? "notRemoved" : undefined };
  });
}
