// Everything that the panel can ask for. It runs in the service worker, or in the page for the script tag.

import {
  bequeath,
  credentialsFor,
  describe,
  describeId,
  identify,
  identifyUnchecked,
  loginFor,
  resolve,
} from "./accounts.js";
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
  const outbox = new Outbox(getAccess, onBacklog);

  /** @param {string} account @param {string} method @param {string} path @param {object} [body] */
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
    /** The active account, and the one that the open ad's account has become. */
    async accounts({ account }) {
      const access = await getAccess();
      const active = access.backend && access.active ? await describe(access.active) : undefined;
      const own = account ? await describeId(access, account) : active;
      return { value: { active, own, stranded: (await outbox.stranded()).length > 0 } };
    },
    async check({ account }) {
      const access = await getAccess();
      const replies = await identifyUnchecked(access);
      const { token } = (account ? await loginFor(access, account) : access.active) ?? {};
      if (!access.backend || !token) return { fault: "unconfigured" };
      const reply = replies.get(token) ?? (await identify({ backend: access.backend, token }));
      if (!reply.fault) void outbox.flush();
      // Keykin never refuses this question, so a refusal means a wrong address.
      return reply.fault === "refused" ? { fault: "down" } : reply;
    },
    /** Gives the stranded letters to this account. */
    async adopt({ account }) {
      const access = await getAccess();
      for (const id of new Set((await outbox.stranded()).map((letter) => letter.account))) {
        await bequeath(await resolve(access, id), account);
      }
      return { value: void outbox.flush() };
    },
    discard: async () => ({ value: await outbox.discard(await outbox.stranded()) }),
    receipt: ({ session }) => outbox.receipt(session),
    open: ({ account, session, body }) => requestAs(account, "PUT", sessionPath(session), body),
    round: ({ account, session, body }) => requestAs(account, "POST", `${sessionPath(session)}/rounds`, body),
    outside: ({ account, session }) => requestAs(account, "GET", `${sessionPath(session)}/outside`),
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
