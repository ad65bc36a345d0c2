// Everything that the panel can ask for. It runs in the service worker, or in the page for the script tag.

import { credentialsFor, describe, identify } from "./accounts.js";
import { request } from "./backend.js";
import { recall, remember } from "./database.js";
import { Outbox, sessionPath } from "./outbox.js";

/** @import { Reply } from "../common/types.js" */
/** @import { Access } from "./accounts.js" */

const SHARED_FILES = /^(_locales\/\w+\/messages\.json|(common|panel\/view)\/\w+\.css|editors\/profiles\.json)$/;

/**
 * @param {() => Promise<Access>} getAccess
 * @param {() => void} [onBacklog]
 */
export function createService(getAccess, onBacklog = () => {}) {
  const outbox = new Outbox(async (account) => credentialsFor(await getAccess(), account), onBacklog);

  /** @param {string} account @param {string} method @param {string} path @param {object} body */
  async function requestAs(account, method, path, body) {
    const credentials = await credentialsFor(await getAccess(), account);
    return credentials ? request(credentials, method, path, body) : /** @type {const} */ ({ fault: "unconfigured" });
  }

  /** @type {Record<string, (details: any, origin: string) => Promise<Reply<unknown>>>} */
  const actions = {
    async files({ paths }) {
      // The extension's own configuration, which may hold a token, is not among them.
      if (!paths.every((/** @type {string} */ path) => SHARED_FILES.test(path))) return { fault: "refused" };
      const read = async (/** @type {string} */ path) => (await fetch(new URL(`../${path}`, import.meta.url))).text();
      return { value: await Promise.all(paths.map(read)) };
    },
    async account() {
      const { backend, active } = await getAccess();
      return backend && active ? { value: await describe(active) } : { fault: "unconfigured" };
    },
    async check() {
      const { backend, active } = await getAccess();
      if (!backend || !active) return { fault: "unconfigured" };
      const reply = await identify({ backend, token: active.token });
      if (reply.fault) return reply;
      void outbox.flush();
      return { value: await describe(active) };
    },
    open: ({ account, session, body }) => requestAs(account, "PUT", sessionPath(session), body),
    round: ({ account, session, body }) => requestAs(account, "POST", `${sessionPath(session)}/rounds`, body),
    rewrites: ({ account, body }) => requestAs(account, "POST", "/v1/rewrites", body),
    preferences: async (_, origin) => ({ value: (await recall(`site:${origin}`)) ?? {} }),
    async prefer({ change }, origin) {
      return { value: await remember(`site:${origin}`, { ...(await recall(`site:${origin}`)), ...change }) };
    },
  };

  return {
    outbox,
    /** @param {string} action @param {unknown} details @param {string} origin The page's. */
    call: (action, details, origin) => actions[action](details, origin),
  };
}
