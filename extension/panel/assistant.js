// Joins one publishing session to the view: what each of the user's actions does.

import { t } from "../common/i18n.js";
import { Rounds } from "./rounds.js";
import { addKeywords, allowedIn, removeKeywords } from "./writer.js";

/** @import { Reply, Rewrite, Round, Suggestion } from "../common/types.js" */
/** @import { Change } from "../editors/contract.js" */
/** @import { Editor } from "../editors/editor.js" */
/** @import { Offer, Session } from "./session.js" */
/** @import { View } from "./view/view.js" */

/** Of a pasted list, only the last few keywords are looked up, and only this many notes stand at once. */
const MAX_NOTES = 2;

/**
 * @typedef {object} Surroundings
 * @property {() => Editor} editor
 * @property {() => boolean} isBusy
 * @property {() => string} match
 * @property {(reply?: Reply<unknown>) => void} update
 */

export class Assistant {
  #view;
  #around;
  /** @type {(Rewrite & {iteration: number})[]} */
  #notes = [];
  /** Typed keywords that have not been looked up for a rewrite. @type {string[]} */
  #unchecked = [];
  #lookups = 0;
  /** @type {(keyword: string) => boolean} */
  #allowed = () => true;
  /** Ideas that the ad gained while their round was on its way. @type {Set<string>} */
  #overtaken = new Set();
  #stopped = false;

  /** @param {Session} session @param {View} view @param {Surroundings} around */
  constructor(session, view, around) {
    this.session = session;
    this.#view = view;
    this.#around = around;
    this.rounds = new Rounds(session, { ...around, show: (round) => this.#show(round) });
    view.reset();
  }

  /** Whether a rewrite may be about to come. */
  get isLookingUp() {
    return this.#lookups > 0;
  }

  stop() {
    this.#stopped = true;
    this.rounds.stop();
  }

  /** @param {Change} change */
  observe(change) {
    const typed = this.session.observe(change, (keyword) => this.#view.ideas.rankOnScreen(keyword));
    this.#unchecked = [...this.#unchecked, ...typed].slice(-MAX_NOTES);
    if (typed.length) this.rounds.want("typed");
    this.reconsider();
    this.#around.update();
  }

  more() {
    const { field } = this.#around.editor();
    field.finish();
    field.sync();
    this.rounds.want("requested");
  }

  /** Greys out the suggestions that a new negative keyword blocks. */
  reconsider() {
    if (this.#view.ideas.hasRound) this.#allowed = allowedIn(this.#around.editor());
    this.#mark();
  }

  /** @param {Suggestion[]} suggestions */
  accept(suggestions) {
    const { iteration } = this.session;
    return this.#add(new Map(suggestions.map(({ keyword, rank }) => [keyword, { iteration, rank }])));
  }

  /** @param {string} keyword */
  acceptRewrite(keyword) {
    const notes = this.#notes.filter((note) => note.keyword === keyword);
    return this.#add(new Map(notes.map((note) => [keyword, offerOf(note)])));
  }

  /** @param {string} keyword */
  closeRewrite(keyword) {
    this.#notes = this.#notes.filter((note) => note.keyword !== keyword);
    this.#mark();
    this.#around.update();
  }

  /** @param {string[]} keywords */
  async undo(keywords) {
    const { done, problem } = await removeKeywords(this.#around.editor, this.session, keywords);
    this.#view.say(problem ? t(problem) : counted("removed", done), { problem: Boolean(problem) });
  }

  /** @param {Suggestion} suggestion @param {boolean} dismissed */
  dismiss({ keyword, rank }, dismissed) {
    if (dismissed) this.session.dismissed.add(keyword);
    else this.session.dismissed.delete(keyword);
    this.session.log([{ type: dismissed ? "dismissed" : "restored", keyword, rank }]);
    this.#mark();
  }

  /** @param {Map<string, Offer>} offers */
  async #add(offers) {
    const { done, problem } = await addKeywords(this.#around.editor, this.session, offers, this.#around.match());
    const message = [done.length && counted("added", done), problem && t(problem)].filter(Boolean).join(". ");
    if (message) this.#view.say(message, { problem: Boolean(problem), undoes: done });
  }

  /** @param {Round} round */
  #show(round) {
    // The ad may have moved on while the round was on its way. No row is dropped, so each rank is its position.
    const keywords = round.suggestions.map(({ keyword }) => keyword);
    this.#overtaken = new Set(keywords.filter((keyword) => this.session.keywords.has(keyword)));
    this.#view.showRound(round);
    this.reconsider();
    for (const keyword of this.#unchecked.splice(0)) void this.#offerRewrite(keyword);
  }

  /** @param {string} original */
  async #offerRewrite(original) {
    this.#lookups++;
    const reply = await this.session.rewrites(original);
    this.#lookups--;
    if (this.#stopped) return;
    if (!reply.fault && reply.value.rewrites.length) this.#note(original, reply.value.rewrites);
    this.#around.update();
  }

  /** @param {string} original @param {{keyword: string, snippet?: string}[]} rewrites */
  #note(original, rewrites) {
    const allowed = allowedIn(this.#around.editor());
    const best = rewrites.find(({ keyword }) => allowed(keyword));
    const noted = this.#notes.some(({ keyword }) => keyword === best?.keyword);
    if (!best || noted || !this.#isNew(best.keyword) || !this.session.keywords.has(original)) return;
    const note = { ...best, original, rank: 1, iteration: this.session.iteration };
    this.#notes = [...this.#notes, note].slice(-MAX_NOTES);
    this.session.log([{ type: "offered", keyword: note.keyword, ...offerOf(note) }]);
    this.#mark();
  }

  /** @param {string} keyword */
  #isNew(keyword) {
    return !this.session.keywords.has(keyword) && !this.session.dismissed.has(keyword);
  }

  #mark() {
    const { session } = this;
    this.#view.ideas.mark((keyword) => {
      if (!session.keywords.has(keyword)) this.#overtaken.delete(keyword);
      if (this.#overtaken.has(keyword)) return "held";
      if (session.keywords.has(keyword)) return session.wasAccepted(keyword) ? "added" : "typed";
      if (session.dismissed.has(keyword)) return "dismissed";
      return this.#allowed(keyword) ? "open" : "blocked";
    });
    this.#view.showRewrites(
      this.#notes.filter((note) => session.keywords.has(note.original) && this.#isNew(note.keyword)),
    );
  }
}

/** @param {Rewrite & {iteration: number}} note @returns {Offer} */
const offerOf = ({ iteration, rank, original }) => ({ iteration, rank, original, source: "rewrite" });

/** @param {"added" | "removed"} verb @param {string[]} keywords */
const counted = (verb, keywords) =>
  keywords.length === 1 ? t(`${verb}One`, keywords[0]) : t(`${verb}Many`, keywords.length);
