// The panel's state machine: which ad is open, whose it is, and which publishing session logs it.
// It knows nothing of the document or the view, and nothing else changes what it holds.
//
//   no ad ──field found──> editing ──submit──> submitted ──confirmed──> published
//                            ▲  │                  │                        │
//                            │  └─another ad─┐     └─refused or abandoned─┐ │ the ad goes on
//                            └───────────────┴────────────────────────────┴─┘ in a new session
//
// An ad keeps its account until the user moves it. A publishing session has one account and at most one publish.

import { keywordsOf } from "../common/keywords.js";
import { Session } from "./session.js";

/** @import { Ad, Host, Letter } from "../common/types.js" */
/** @import { Change, FormChoices, SaveKind, SaveSignal } from "../editors/contract.js" */
/** @import { Stored } from "./session.js" */

/**
 * @typedef {object} Save The ad's last publish.
 * @property {string} id
 * @property {string} session
 * @property {string} code
 * @property {SaveKind} kind
 * @property {Ad} ad
 */

/**
 * @typedef {object} OpenAd
 * @property {Session} session
 * @property {string} place The address at which its field was last seen.
 * @property {string} [id] The editor's, if the address gives it.
 * @property {boolean} [moved] The address has changed since the user last edited it.
 * @property {number} [submittedAt]
 * @property {Save} [saved]
 */

/**
 * @typedef {object} Draft An ad that is submitted and not yet published.
 * @property {Ad} ad
 * @property {SaveKind} kind With "next", it waits for a wizard's last step.
 * @property {SaveSignal} [signal] The editor's confirmation, for which it waits.
 * @property {string} [knownId]
 * @property {FormChoices} [form]
 */

/** @typedef {Omit<OpenAd, "session"> & {session: Stored}} StoredAd */
/** @typedef {StoredAd & {draft?: Draft & {time: number, owner?: StoredAd}, unsent?: Letter[]}} Handoff */
/** @typedef {{started: () => void, published: (save: Save) => void}} Listener */

const CONFIRMATION_MS = 2 * 60 * 1000;
/** An address that changes this soon after a save is the saved ad's new one. */
const REDIRECT_MS = 15_000;

export class State {
  #host;
  #backend;
  #listener;
  #place;
  /** The account that a new ad gets. @type {string | undefined} */
  #active;
  /** @type {OpenAd | undefined} */
  #open;
  /** The ad before this one, which a page that fills its field late may yet bring back. @type {OpenAd | undefined} */
  #earlier;
  /** @type {(Draft & {time: number, owner: OpenAd, inherited?: boolean}) | undefined} */
  #draft;
  /** What the outbox has not taken, as after an update of the extension. The next page posts it. @type {Set<Letter>} */
  #unsent = new Set();

  /**
   * @param {Pick<Host, "call" | "post" | "sameUser">} host @param {Listener} listener
   * @param {{place: string, account?: string, handoff?: Handoff}} page
   */
  constructor(host, listener, { place, account, handoff }) {
    this.#host = host;
    this.#backend = { call: host.call, post: (/** @type {Letter[]} */ letters) => void this.#post(letters) };
    this.#listener = listener;
    this.#place = place;
    this.#active = account;
    if (!handoff) return;
    const { draft, unsent, ...ad } = handoff;
    this.#earlier = this.#restore(ad);
    if (draft)
      this.#draft = { ...draft, owner: draft.owner ? this.#restore(draft.owner) : this.#earlier, inherited: true };
    if (unsent?.length) void this.#post(unsent);
    this.navigate(place);
  }

  get session() {
    return this.#open?.session;
  }

  /** The open ad's last publish, until the user goes on with the ad. */
  get saved() {
    return this.session?.hasBegun ? undefined : this.#open?.saved;
  }

  /** @returns {Readonly<Draft> | undefined} */
  get draft() {
    const draft = this.#draft;
    return draft?.signal && Date.now() - draft.time > CONFIRMATION_MS ? undefined : draft;
  }

  /** The keywords of the ad that the page may be about to show. */
  get knownKeywords() {
    return [this.#open, this.#earlier].flatMap((ad) => [...(ad?.session.keywords ?? [])]);
  }

  /** @param {string | undefined} account The one that is now chosen in the settings. */
  activate(account) {
    this.#active = account;
    if (account && this.session && !this.session.account) this.moveToActiveAccount();
  }

  /** The other account learns nothing of the work so far but the keywords. */
  moveToActiveAccount() {
    if (!this.#open) return;
    const session = this.#open.session.next({ account: this.#active, method: undefined });
    this.#earlier = undefined;
    this.#start({ ...this.#open, session, saved: undefined });
  }

  /** Goes on with the ad in a new session. @param {{method?: string, keywords?: string[]}} changes */
  restart(changes) {
    if (this.#open) this.#start({ ...this.#open, session: this.#open.session.next(changes) });
  }

  /** @param {string} place */
  navigate(place) {
    this.#place = place;
    for (const ad of [this.#open, this.#earlier]) if (ad && ad.place !== place) ad.moved = true;
  }

  /**
   * Takes in what the field now holds.
   * @param {Change & {id?: string}} change @param {(keyword: string) => number | undefined} [rankOnScreen]
   * @returns {string[]} The keywords that the user has just finished typing.
   */
  observe(change, rankOnScreen = () => undefined) {
    if (!this.#open || (change.by === "page" && !this.#open.session.isBeingWritten)) {
      this.#recognise(keywordsOf(change.entries), change.id);
    } else {
      this.#earlier = undefined;
      this.#settle(this.#open, change.id).moved = false;
      if (this.#draft?.kind === "next") this.abandon();
    }
    return this.session?.observe(change, rankOnScreen) ?? [];
  }

  /** @param {Draft} draft */
  submit(draft) {
    if (!this.#open) return;
    this.#open.submittedAt = Date.now();
    this.#draft = { ...draft, time: Date.now(), owner: this.#open };
    if (!draft.signal && draft.kind !== "next") this.publish();
  }

  abandon() {
    this.#draft = undefined;
  }

  /** Publishes the draft, which ends its session. @param {{id?: string}} [confirmation] The editor's, if it gave one. */
  publish(confirmation) {
    const draft = this.draft && this.#draft;
    if (!draft || (draft.knownId && confirmation?.id && confirmation.id !== draft.knownId)) return;
    this.#draft = undefined;
    const { owner, kind } = draft;
    const { session, saved: last } = owner;
    const ad = { ...draft.ad, id: confirmation?.id ?? draft.ad.id };
    if (!ad.keywords.length && !(confirmation && ad.id)) return;
    if (draft.inherited) this.#host.sameUser?.(session.account);
    if (last && digest(last.ad) === digest(ad)) return this.#listener.published(last);

    const another = last && isAnother(last, ad, kind);
    const id = ad.id ?? (last && !another ? last.id : session.id);
    // A second ad in one ad group adds to the group's keywords.
    const partial = Boolean(ad.partial || (another && id === last.id && !confirmation && last.kind !== "save"));
    session.publish({ ...ad, id, partial, confirmed: Boolean(confirmation) });
    owner.saved = { id, session: session.id, code: session.code, kind, ad };
    owner.session = session.next();
    if (owner === this.#open) this.#listener.started();
    this.#listener.published(owner.saved);
  }

  /** What the tab's next page needs. @returns {Handoff | undefined} */
  handoff() {
    const ad = this.#open ?? this.#earlier;
    if (!ad) return;
    // A confirmation two pages on would be about something else.
    const draft = this.#draft?.inherited && this.#draft.signal ? undefined : this.#draft;
    const owner = draft && draft.owner !== ad ? store(draft.owner) : undefined;
    return { ...store(ad), draft: draft && { ...draft, owner }, unsent: [...this.#unsent] };
  }

  /** Back from the browser's page cache. The pages in between may have gone on with the ad. @param {Handoff} [handoff] */
  comeBack(handoff) {
    this.abandon();
    if (handoff?.unsent?.length) void this.#post(handoff.unsent);
    const ad = this.#open;
    if (!ad || JSON.stringify(handoff?.session) === JSON.stringify(ad.session)) return;
    if (handoff?.saved?.session === ad.session.id) ad.saved = handoff.saved;
    this.restart({});
  }

  /** Decides which ad a field holds that the page has filled. @param {string[]} keywords @param {string} [id] */
  #recognise(keywords, id) {
    const [open, earlier] = [this.#open, this.#earlier];
    if (earlier && !open?.session.hasBegun && this.#isBack(earlier, keywords, id)) {
      this.#earlier = undefined;
      this.#host.sameUser?.(earlier.session.account);
      this.#start(this.#settle(earlier, id));
    } else if (open && this.#goesOn(open, keywords, id)) {
      this.#settle(open, id);
    } else {
      // A reload or a reset may lose the keywords, but it is still the same client's form. A page that signs its
      // user in knows better.
      const before = open ?? earlier;
      const account = (before && !before.moved && !this.#host.sameUser && before.session.account) || this.#active;
      const method = account === before?.session.account ? before?.session.method : undefined;
      if (open?.session.keywords.size) this.#earlier = open;
      this.#start({ session: new Session(this.#backend, { account, method, keywords }), place: this.#place, id });
    }
  }

  /** @param {OpenAd} ad @param {string[]} keywords @param {string} [id] */
  #isBack(ad, keywords, id) {
    if (differ(ad.id, id) || !keywords.length || !ad.session.holdsExactly(keywords)) return false;
    return ad.session.hasBegun || this.#isHome(ad, id);
  }

  /** @param {OpenAd} ad @param {string[]} keywords @param {string} [id] */
  #goesOn({ session, moved, id: known }, keywords, id) {
    if (differ(known, id)) return false;
    if (moved) return keywords.length > 0 && session.holdsExactly(keywords);
    return !session.keywords.size || keywords.some((keyword) => session.keywords.has(keyword));
  }

  /** Whether the present address is known to be this ad's, and not a copy's. @param {OpenAd} ad @param {string} [id] */
  #isHome({ place, saved, submittedAt = 0 }, id) {
    return place === this.#place || Boolean(id && id === saved?.id) || Date.now() - submittedAt < REDIRECT_MS;
  }

  /** @param {OpenAd} ad @param {string} [id] */
  #settle(ad, id) {
    if (!this.#isHome(ad, id)) ad.saved = undefined;
    return Object.assign(ad, { place: this.#place, id: id ?? ad.id });
  }

  /** @param {OpenAd} ad */
  #start(ad) {
    this.#open = ad;
    if (!ad.session.account && this.#active) this.moveToActiveAccount();
    else this.#listener.started();
  }

  /** @param {StoredAd} ad @returns {OpenAd} */
  #restore(ad) {
    return { ...ad, session: new Session(this.#backend, ad.session) };
  }

  /** @param {Letter[]} letters */
  async #post(letters) {
    for (const letter of letters) this.#unsent.add(letter);
    try {
      await this.#host.post(letters);
      for (const letter of letters) this.#unsent.delete(letter);
    } catch (error) {
      console.warn("Keykin will log this after the page is reloaded:", error);
    }
  }
}

/** @param {OpenAd} ad @returns {StoredAd} */
const store = (ad) => ({ ...ad, session: ad.session.toJSON() });

/** @param {string} [one] @param {string} [other] */
const differ = (one, other) => Boolean(one && other && one !== other);

/** @param {Ad} ad */
const digest = ({ id, title, description, url, keywords, negatives }) =>
  JSON.stringify([id, title, description, url, keywords.toSorted(), negatives]);

/**
 * Whether a form that stayed filled has now saved a second ad. In doubt it has, since overwriting the first loses work.
 * @param {Save} last @param {Ad} ad @param {SaveKind} kind
 */
function isAnother(last, ad, kind) {
  if (last.kind === "saveAndNew" || (last.kind === "create" && kind !== "save")) return true;
  const before = new Set(keywordsOf(last.ad.keywords));
  const now = keywordsOf(ad.keywords);
  const kept = now.filter((keyword) => before.has(keyword)).length;
  return kept === 0 || (differ(last.ad.title, ad.title) && kept < Math.max(before.size, now.length));
}
