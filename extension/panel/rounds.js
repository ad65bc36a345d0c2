// Asks for rounds one at a time, and shows each only when that moves nothing from under the user.

import { language } from "../common/i18n.js";
import { uuid } from "../common/ids.js";

/** @import { Reply, Round } from "../common/types.js" */
/** @import { Editor } from "../editors/editor.js" */
/** @import { Session } from "./session.js" */

/** One deep list a round, so that "Show more" needs no request. */
const DEPTH = 200;

/**
 * @typedef {object} Audience
 * @property {() => Editor} editor
 * @property {() => boolean} isBusy
 * @property {(round: Round) => void} show
 * @property {(reply?: Reply<unknown>) => void} update
 */

export class Rounds {
  #session;
  #audience;
  /** @type {"typed" | "requested" | undefined} */
  #wanted;
  /** @type {Round | undefined} */
  #held;
  /** The round that failed, whose id a retry must keep. @type {{id: string, trigger: "typed" | "requested"} | undefined} */
  #failed;
  #stopped = false;
  loading = false;

  /** @param {Session} session @param {Audience} audience */
  constructor(session, audience) {
    this.#session = session;
    this.#audience = audience;
  }

  /** A newer list is due, and waits for the user to look away. */
  get waiting() {
    return !this.loading && Boolean(this.#wanted ?? this.#held);
  }

  /** @param {"typed" | "requested"} trigger */
  want(trigger) {
    this.#failed = undefined;
    if (this.#wanted !== "requested") this.#wanted = trigger;
    this.advance();
  }

  retry() {
    if (this.#failed && !this.loading) void this.#fetch(this.#failed);
  }

  advance() {
    if (this.#stopped) return;
    if (this.#wanted === "requested" || !this.#audience.isBusy()) {
      if (this.#held) this.#show(this.#held);
      if (this.#wanted && !this.loading) void this.#fetch({ id: uuid(), trigger: this.#wanted });
    }
    this.#audience.update();
  }

  stop() {
    this.#stopped = true;
  }

  /** @param {{id: string, trigger: "typed" | "requested"}} request */
  async #fetch(request) {
    this.#wanted = this.#failed = undefined;
    this.loading = true;
    const editor = this.#audience.editor();
    const { title, description, negatives } = editor.readContext();
    const body = { ...request, title, description, negatives, rules: editor.rules, limit: DEPTH, language };
    const reply = await this.#session.round(body);
    this.loading = false;
    if (this.#stopped) return;
    if (reply.fault) this.#failed = request;
    else this.#held = reply.value;
    this.#audience.update(reply);
    this.advance();
  }

  /** @param {Round} round */
  #show(round) {
    this.#held = undefined;
    this.#session.iteration = round.iteration;
    this.#audience.show(round);
  }
}
