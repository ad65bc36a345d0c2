// One publishing session: what the ad holds, where each keyword came from, and the log of it.

import { uuid } from "../common/ids.js";
import { keywordsOf, parseKeyword } from "../common/keywords.js";

/** @import { Host, Reply, Round } from "../common/types.js" */
/** @import { Change } from "../editors/contract.js" */

/** @typedef {{iteration: number, rank: number, source?: "rewrite", original?: string}} Offer Where it was shown. */

/** @typedef {{kind: string, body: object, time: number}} Entry */

/**
 * @typedef {object} Stored
 * @property {string} id
 * @property {string} [account] Without one, nothing is logged.
 * @property {string} [method] Forced by support staff.
 * @property {number} [iteration]
 * @property {string[]} keywords
 * @property {string[]} [original]
 * @property {[string, Offer][]} [taken]
 * @property {string[]} [dismissed]
 * @property {Entry[]} [unsent]
 */

export class Session {
  #host;
  /** The keywords that were in the ad without the user's doing. */
  #original;
  #taken;
  /** Keywords that the panel is adding or removing. @type {Set<string>} */
  #expected = new Set();
  /** How many of the original keywords the backend has been told of. */
  #announced = -1;
  /** @type {Promise<Reply<{code: string}>> | undefined} */
  #opening;
  /** What the outbox has not taken, as after an update of the extension. The next page posts it. @type {Set<Entry>} */
  #unsent = new Set();
  code = "";

  /** @param {Host} host @param {Omit<Stored, "id"> & {id?: string}} stored */
  constructor(host, stored) {
    const { id = uuid(), account, method, iteration = 0, keywords, original = keywords, taken, dismissed } = stored;
    this.#host = host;
    this.id = id;
    this.account = account;
    this.method = method;
    this.iteration = iteration;
    this.keywords = new Set(keywords);
    this.dismissed = new Set(dismissed);
    this.#original = new Set(original);
    this.#taken = new Map(taken);
    if (stored.unsent?.length) void this.#send(stored.unsent);
  }

  /** @returns {Stored} */
  toJSON() {
    const { id, account, method, iteration } = this;
    const [keywords, original, dismissed] = [[...this.keywords], [...this.#original], [...this.dismissed]];
    return {
      id,
      account,
      method,
      iteration,
      keywords,
      original,
      dismissed,
      taken: [...this.#taken],
      unsent: [...this.#unsent],
    };
  }

  /** Whether a field with these entries is evidently still this session's ad. @param {string[]} entries */
  holds(entries) {
    const keywords = keywordsOf(entries);
    const same = keywords.length === this.keywords.size && keywords.every((keyword) => this.keywords.has(keyword));
    return same && (keywords.length > 0 || this.iteration === 0);
  }

  /** @param {string} keyword */
  wasAccepted(keyword) {
    return this.keywords.has(keyword) && this.#taken.has(keyword);
  }

  get isBeingWritten() {
    return this.#expected.size > 0;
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
    const present = new Set(keywordsOf(entries));
    const unfinished = open && parseKeyword(open).keyword;
    const events = [];
    const typed = [];
    for (const keyword of this.keywords) {
      if (present.has(keyword)) continue;
      this.keywords.delete(keyword);
      if (this.#expected.delete(keyword) || by !== "page") events.push({ type: "removed", keyword });
    }
    for (const keyword of present) {
      const redone = by === "history" && this.#taken.has(keyword);
      if (this.keywords.has(keyword) || (keyword === unfinished && !redone)) continue;
      this.keywords.add(keyword);
      if (this.#expected.delete(keyword) || redone) {
        events.push({ type: "accepted", keyword, ...this.#taken.get(keyword) });
      } else if (by === "page") {
        if (this.iteration === 0) this.#original.add(keyword);
      } else {
        typed.push(keyword);
        this.#taken.delete(keyword);
        if (!this.#original.has(keyword)) events.push({ type: "typed", keyword, rank: rankOnScreen(keyword) ?? null });
      }
    }
    this.log(events);
    return typed;
  }

  /** @param {({type: string, keyword: string} & Partial<Omit<Offer, "rank">> & {rank?: number | null})[]} events */
  log(events) {
    const bodies = events.map((event) => ({ id: uuid(), iteration: this.iteration, rank: null, ...event }));
    if (bodies.length) this.#post("event", bodies);
  }

  /** @param {object} ad */
  publish(ad) {
    this.#post("publish", [ad]);
  }

  /** Tells the backend of the session now, since a round cannot wait in the outbox. */
  async open() {
    if (this.#announced < 0) this.#post("open", []);
    const reply = await (this.#opening ??= this.#call("open", this.#openingBody()));
    if (reply.fault) this.#opening = undefined;
    else this.code = reply.value.code;
    return reply;
  }

  /** @param {object} body @returns {Promise<Reply<Round>>} */
  async round(body) {
    const opened = await this.open();
    if (opened.fault) return opened;
    const keywords = [...this.keywords];
    const accepted = keywords.filter((keyword) => this.#taken.has(keyword));
    return this.#call("round", { ...body, keywords, accepted, dismissed: [...this.dismissed] });
  }

  /** @param {string} keyword @returns {Promise<Reply<{rewrites: {keyword: string, snippet?: string}[]}>>} */
  rewrites(keyword) {
    return this.#call("rewrites", { keyword, only_if_rare: true });
  }

  /** @param {string} action @param {object} body @returns {Promise<Reply<any>>} */
  async #call(action, body) {
    if (!this.account) return { fault: "unconfigured" };
    return this.#host.call(action, { account: this.account, session: this.id, body });
  }

  #openingBody() {
    return { keywords: [...this.#original], method: this.method };
  }

  /** @param {string} kind @param {object[]} bodies */
  #post(kind, bodies) {
    if (!this.account) return;
    const opening = this.#announced < this.#original.size ? [{ kind: "open", body: this.#openingBody() }] : [];
    this.#announced = this.#original.size;
    const entries = [...opening, ...bodies.map((body) => ({ kind, body }))];
    void this.#send(entries.map((entry) => ({ ...entry, time: Date.now() })));
  }

  /** @param {Entry[]} entries */
  async #send(entries) {
    for (const entry of entries) this.#unsent.add(entry);
    try {
      await this.#host.post(entries.map((entry) => ({ ...entry, account: this.account, session: this.id })));
      for (const entry of entries) this.#unsent.delete(entry);
    } catch (error) {
      console.warn("Keykin will log this after the page is reloaded:", error);
    }
  }
}
