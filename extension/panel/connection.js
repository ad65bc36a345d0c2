// The accounts, and whether the backend answers for the open ad's. While it does not, this keeps asking.

/** @import { Account, Fault, Host, Reply } from "../common/types.js" */

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

export class Connection {
  #host;
  #retryMs = FIRST_RETRY_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #checks = 0;
  /** @type {() => string | undefined} */
  #accountOfAd = () => undefined;
  #onChange = () => {};
  /** The one chosen in the settings. @type {Account | undefined} */
  active;
  /** The open ad's. @type {Account | undefined} */
  own;
  /** Whether work waits under a token whose owner the backend never named. */
  hasStrandedWork = false;
  /** @type {{fault: Fault, detail?: string} | undefined} */
  trouble;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** @param {() => string | undefined} accountOfAd @param {() => void} onChange */
  follow(accountOfAd, onChange) {
    this.#accountOfAd = accountOfAd;
    this.#onChange = onChange;
  }

  /** Needs no backend. */
  async readAccounts() {
    const account = this.#accountOfAd();
    const reply = await this.#host.call("accounts", { account });
    if (account !== this.#accountOfAd()) return;
    if (reply.fault) this.trouble = reply;
    else ({ active: this.active, own: this.own, stranded: this.hasStrandedWork } = reply.value);
  }

  /** @param {{offline?: boolean}} [options] Offline, it only reads the accounts. */
  async check({ offline = false } = {}) {
    const turn = ++this.#checks;
    // The header must name the right account even while the backend takes its time.
    await this.readAccounts();
    this.#onChange();
    if (offline || turn !== this.#checks) return;
    const reply = await this.#host.call("check", { account: this.#accountOfAd() });
    await this.readAccounts();
    if (turn !== this.#checks) return;
    this.note(reply);
    this.#onChange();
  }

  /** @param {Reply<unknown>} reply */
  note(reply) {
    this.trouble = reply.fault ? reply : undefined;
    clearTimeout(this.#timer);
    if (!reply.fault) this.#retryMs = FIRST_RETRY_MS;
    if (reply.fault !== "down") return;
    this.#timer = setTimeout(() => this.check(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 1.5, LAST_RETRY_MS);
  }

  stop() {
    this.#checks++;
    clearTimeout(this.#timer);
  }
}
