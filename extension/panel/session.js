// One publishing session: what the ad holds, where each keyword came from, and the log of it.

import { uuid } from "../common/ids.js";
import { parseKeyword, positivesOf, withMarks } from "../common/keywords.js";

/** @import { Arrival, Host, Letter, Reply, Round } from "../common/types.js" */
/** @import { Change } from "../editors/contract.js" */

/** @typedef {{iteration: number, rank: number, source?: "rewrite", original?: string}} Offer Where it was shown. */
/** @typedef {{type: string, keyword: string, rank?: number | null} & Partial<Omit<Offer, "rank">>} Event */
/** @typedef {{call: Host["call"], post: (letters: Letter[]) => void}} Backend */

/**
 * @typedef {object} Stored
 * @property {string} [id]
 * @property {string} [account] Without one, nothing is logged.
 * @property {string} [method] Forced by support staff.
 * @property {string} [code]
 * @property {number} [iteration]
 * @property {boolean} [logged]
 * @property {string[]} keywords
 * @property {string[]} [original]
 * @property {[string, Offer][]} [taken]
 * @property {string[]} [dismissed]
 */

export class Session {
  #backend;
  /** The keywords that the ad had before the user did anything. */
  #original;
  #taken;
  #logged;
  /** The field's keywords as last read, with their match types. */
  #written;
  /** Keywords that the panel is adding or removing. @type {Set<string>} */
  #expected = new Set();
  /** Whether the backend or the outbox has been told of the session and its original keywords. */
  #announced = false;
  /** @type {Promise<Reply<{code: string}>> | undefined} */
  #opening;

  /** @param {Backend} backend @param {Stored} stored */
  constructor(backend, stored) {
    const { id = uuid(), code = "", iteration = 0, keywords, original = keywords } = stored;
    this.#backend = backend;
    this.id = id;
    this.account = stored.account;
    this.method = stored.method;
    /** What the advertiser reads out to support. */
    this.code = code;
    this.iteration = iteration;
    this.keywords = new Set(keywords);
    this.dismissed = new Set(stored.dismissed);
    this.#original = new Set(original);
    this.#taken = new Map(stored.taken);
    this.#logged = Boolean(stored.logged);
    this.#written = keywords.map((keyword) => ({ keyword, match: "broad" }));
  }

  /** @returns {Stored} */
  toJSON() {
    const { id, account, method, code, iteration } = this;
    const [keywords, original, dismissed] = [[...this.keywords], [...this.#original], [...this.dismissed]];
    const [taken, logged] = [[...this.#taken], this.#logged];
    return { id, account, method, code, iteration, logged, keywords, original, dismissed, taken };
  }

  /** The session that goes on with this ad. @param {Partial<Stored>} [changes] */
  next(changes) {
    const { account, method, keywords, dismissed } = this.toJSON();
    const next = new Session(this.#backend, { account, method, keywords, dismissed, ...changes });
    if (!changes?.keywords) next.#written = this.#written;
    return next;
  }

  /** Whether the user has done or been shown anything. */
  get hasBegun() {
    return this.#logged || this.iteration > 0;
  }

  get isBeingWritten() {
    return this.#expected.size > 0;
  }

  /** @param {string[]} keywords Distinct. */
  holdsExactly(keywords) {
    return keywords.length === this.keywords.size && keywords.every((keyword) => this.keywords.has(keyword));
  }

  /** @param {string} keyword */
  wasAccepted(keyword) {
    return this.keywords.has(keyword) && this.#taken.has(keyword);
  }

  /** The panel is about to add this keyword or, with no offer, remove it. @param {string} keyword @param {Offer} [offer] */
  expect(keyword, offer) {
    this.#expected.add(keyword);
    if (offer) this.#taken.set(keyword, offer);
  }

  /** The panel's write is over, whether or not the field took it. */
  expectNothing() {
    this.#expected.clear();
  }

  /**
   * Logs the difference between the field and what it held before.
   * @param {Change} change
   * @param {(keyword: string) => number | undefined} rankOnScreen
   * @returns {string[]} The keywords that the user has just finished typing.
   */
  observe({ entries, by, open }, rankOnScreen) {
    this.#written = positivesOf(entries);
    const present = new Set(this.#written.map(({ keyword }) => keyword));
    if (by === "page" && !this.#logged && !this.isBeingWritten) {
      [this.keywords, this.#original, this.#announced] = [present, new Set(present), false];
      return [];
    }
    const unfinished = open && parseKeyword(open).keyword;
    /** @type {Event[]} */
    const events = [];
    for (const keyword of this.keywords) {
      if (present.has(keyword)) continue;
      this.keywords.delete(keyword);
      this.#expected.delete(keyword);
      events.push({ type: "removed", keyword });
    }
    for (const keyword of present) {
      if (this.keywords.has(keyword)) continue;
      const redone = by === "history" && this.#taken.has(keyword);
      if (keyword === unfinished && !redone) continue;
      this.keywords.add(keyword);
      if (this.#expected.delete(keyword) || redone) {
        events.push({ type: "accepted", keyword, ...this.#taken.get(keyword) });
      } else {
        this.#taken.delete(keyword);
        if (by !== "page") events.push({ type: "typed", keyword, rank: rankOnScreen(keyword) ?? null });
      }
    }
    this.log(events);
    return events.filter(({ type }) => type === "typed").map(({ keyword }) => keyword);
  }

  /** @param {string} keyword @param {Offer} offer @param {boolean} [dismissed] False restores it. */
  dismiss(keyword, offer, dismissed = true) {
    if (dismissed) this.dismissed.add(keyword);
    else this.dismissed.delete(keyword);
    this.log([{ type: dismissed ? "dismissed" : "restored", keyword, ...offer }]);
  }

  /** @param {Event[]} events */
  log(events) {
    if (!events.length) return;
    this.#logged = true;
    const bodies = events.map((event) => ({ id: uuid(), iteration: this.iteration, rank: null, ...event }));
    this.#post("event", bodies);
  }

  /** @param {object} ad */
  publish(ad) {
    this.#post("publish", [ad]);
  }

  /** Tells the backend of the session now, since a round cannot wait in the outbox. */
  open() {
    const original = this.#original;
    return (this.#opening ??= this.#call("open", this.#openingBody()).then((reply) => {
      if (reply.fault) this.#opening = undefined;
      else this.code = reply.value.code;
      this.#announced ||= !reply.fault && original === this.#original;
      return reply;
    }));
  }

  /** @param {object} body @returns {Promise<Reply<Round>>} */
  async round(body) {
    const opened = await this.open();
    if (opened.fault) return opened;
    const keywords = withMarks(this.#written.filter(({ keyword }) => this.keywords.has(keyword)));
    const accepted = [...this.#taken.keys()].filter((keyword) => this.keywords.has(keyword));
    return this.#call("round", { ...body, keywords, accepted, dismissed: [...this.dismissed] });
  }

  /** From now on, events belong to this round. @param {Round} round */
  show({ iteration }) {
    this.iteration = iteration;
  }

  /** @returns {Promise<Reply<Arrival>>} */
  outside() {
    return this.#call("outside");
  }

  /** @param {string} keyword @returns {Promise<Reply<{rewrites: {keyword: string, snippet?: string}[]}>>} */
  rewrites(keyword) {
    return this.#call("rewrites", { keyword, only_if_rare: true });
  }

  /** @param {string} action @param {object} [body] @returns {Promise<Reply<any>>} */
  async #call(action, body) {
    if (!this.account) return { fault: "unconfigured" };
    return this.#backend.call(action, { account: this.account, session: this.id, body });
  }

  #openingBody() {
    return { keywords: [...this.#original], method: this.method };
  }

  /** @param {Letter["kind"]} kind @param {object[]} bodies */
  #post(kind, bodies) {
    const { account, id: session } = this;
    if (!account) return;
    /** @type {(kind: Letter["kind"], body: object) => Letter} */
    const letter = (kind, body) => ({ account, session, kind, body, time: Date.now() });
    const opening = this.#announced ? [] : [letter("open", this.#openingBody())];
    this.#announced = true;
    this.#backend.post([...opening, ...bodies.map((body) => letter(kind, body))]);
  }
}
