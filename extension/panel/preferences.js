/** @import { Host } from "../common/types.js" */

/**
 * @typedef {object} Values
 * @property {boolean} [collapsed]
 * @property {string} [match]
 * @property {Record<string, string>} [fields] For each kind of page, the field that the user pointed at.
 */

/** What the user has chosen for this site. */
export class Preferences {
  #host;
  /** @type {Values} */
  values = {};

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  async load() {
    const reply = await this.#host.call("preferences");
    if (!reply.fault) this.values = reply.value;
  }

  /** @param {Values} change */
  set(change) {
    this.values = { ...this.values, ...change };
    void this.#host.call("prefer", { change });
  }
}
