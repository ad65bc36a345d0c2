/** @import { Host } from "../common/types.js" */
/** @import { FormChoices } from "../editors/contract.js" */

/**
 * @typedef {object} Values
 * @property {boolean} [collapsed]
 * @property {string} [match]
 * @property {FormChoices[]} [forms] Newest first.
 * @property {Record<string, string>} [fields] From version 0.1: by path, the field that the user pointed at.
 */

const MAX_FORMS = 100;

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

  /** @returns {FormChoices[]} */
  get forms() {
    const { forms = [], fields = {} } = this.values;
    return [...forms, ...Object.entries(fields).map(([path, field]) => ({ path, field }))];
  }

  /** @param {FormChoices} form */
  keepForm(form) {
    const others = (this.values.forms ?? []).filter(({ path, field }) => path !== form.path || field !== form.field);
    this.set({ forms: [form, ...others].slice(0, MAX_FORMS) });
  }

  /** @param {Values} change */
  set(change) {
    this.values = { ...this.values, ...change };
    void this.#host.call("prefer", { change });
  }
}
