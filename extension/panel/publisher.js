// Holds a submitted ad until its editor confirms the save, on this page or the next.

import { confirmations, findConfirmation } from "../editors/saves.js";

/** @import { Ad } from "../common/types.js" */
/** @import { SaveSignal } from "../editors/contract.js" */
/** @import { Editor } from "../editors/editor.js" */
/** @import { Session } from "./session.js" */

/** @typedef {{ad: Ad & {partial: boolean}, knownId?: string, signal: SaveSignal, time: number}} Draft */

const WAIT_MS = 2 * 60 * 1000;

export class Publisher {
  /** @type {{draft: Draft, session: Session, earlier: Map<HTMLElement, string>, inherited: boolean} | undefined} */
  #waiting;
  /** The last confirmed save, and whose it was. */
  #lastSaved = "";

  /** What the next page should wait for. A later page's confirmation would be about something else. */
  get draft() {
    return this.#waiting?.inherited ? undefined : this.#waiting?.draft;
  }

  /** @param {Editor} editor @param {Session} session @returns {boolean} Whether it was published, unconfirmed. */
  submit(editor, session) {
    const { profile, id: knownId } = editor;
    const ad = { ...editor.readAd(), partial: Boolean(profile?.only_new_keywords) };
    if (profile?.saved) {
      const draft = { ad, knownId, signal: profile.saved, time: Date.now() };
      this.#waiting = { draft, session, earlier: confirmations(profile.saved), inherited: false };
      return false;
    }
    if (ad.keywords.length) session.publish({ ...ad, confirmed: false });
    return ad.keywords.length > 0;
  }

  /** @param {Draft} draft @param {Session} session */
  inherit(draft, session) {
    this.#waiting = { draft, session, earlier: new Map(), inherited: true };
  }

  forget() {
    this.#waiting = undefined;
  }

  /** Publishes if the confirmation has come. @returns {Session | undefined} The session that this ended. */
  check() {
    if (!this.#waiting) return;
    const { draft, session, earlier } = this.#waiting;
    if (Date.now() - draft.time > WAIT_MS) return void this.forget();
    const found = findConfirmation(draft.signal, earlier);
    if (!found || (draft.knownId && found.id && found.id !== draft.knownId)) return;
    this.forget();
    const ad = { ...draft.ad, id: found.id ?? draft.ad.id, confirmed: true };
    const saved = JSON.stringify([session.account, ad]);
    // Saving again with no change is not one more published session. With no id, work since then may be a new ad.
    if (saved === this.#lastSaved && (ad.id || session.iteration === 0)) return;
    this.#lastSaved = saved;
    session.publish(ad);
    return session;
  }
}
