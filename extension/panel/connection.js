// Which account is active and whether the backend answers. While it does not, this keeps asking.

/** @import { Account, Fault, Host, Reply } from "../common/types.js" */

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

export class Connection {
  #host;
  #retryMs = FIRST_RETRY_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Account | undefined} */
  account;
  /** @type {{fault: Fault, detail?: string} | undefined} */
  trouble;
  onChecked = () => {};

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** Needs no backend. */
  async readAccount() {
    const reply = await this.#host.call("account");
    if (!reply.fault) this.account = reply.value;
    else if (reply.fault === "unconfigured") this.account = undefined;
    if (reply.fault) this.trouble = reply;
  }

  async check() {
    const reply = await this.#host.call("check");
    // The user may have switched accounts while the backend took its time.
    await this.readAccount();
    this.note(reply);
    this.onChecked();
  }

  /** @param {Reply<unknown>} reply */
  note(reply) {
    this.trouble = reply.fault ? reply : undefined;
    this.stop();
    if (reply.fault !== "down") return;
    this.#timer = setTimeout(() => this.check(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 1.5, LAST_RETRY_MS);
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** @param {string} [id] */
  isActive(id) {
    return id ? Boolean(this.account?.ids.includes(id)) : !this.account;
  }
}
