// Settings come from three places. The company's policy beats the user's choices, which beat the
// config.json that `keykin extension` wrote. Tokens and sites from all three add up.

import { fingerprint } from "../common/ids.js";

/** @import { Login } from "../service/accounts.js" */

/** @typedef {{backend?: string, token?: string, sites?: string[]}} Preset */

/**
 * @typedef {object} Choices What the user has set.
 * @property {string} [backend]
 * @property {Login[]} [logins]
 * @property {string[]} [sites]
 * @property {string} [active] The fingerprint of a token.
 * @property {string[]} [removed] Sites, and fingerprints of tokens, from config.json.
 */

/**
 * @typedef {object} Settings
 * @property {string} backend
 * @property {Login[]} logins
 * @property {Login} [active]
 * @property {string[]} sites
 * @property {Preset} managed
 */

/** @param {string} address @returns {URL | undefined} */
export function webAddress(address) {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.host.includes("*") && !url.username ? url : undefined;
}

/** @param {Preset} packaged @param {Choices} choices @param {Preset} managed @returns {Settings} */
export function mergeSettings(packaged, choices, managed) {
  const removed = choices.removed ?? [];
  const logins = [
    ...(managed.token ? [{ token: managed.token }] : []),
    ...(packaged.token && !removed.includes(fingerprint(packaged.token)) ? [{ token: packaged.token }] : []),
    ...(choices.logins ?? []),
  ];
  const sites = [managed.sites, packaged.sites?.filter((site) => !removed.includes(site)), choices.sites];
  return {
    backend: (managed.backend || choices.backend || packaged.backend || "").replace(/\/+$/, ""),
    logins,
    active: logins.findLast(({ token }) => fingerprint(token) === choices.active) ?? logins[0],
    sites: [...new Set(sites.flatMap((list) => list ?? []).flatMap((site) => webAddress(site)?.origin ?? []))],
    managed,
  };
}

/** @returns {Promise<Preset>} */
export async function readPackaged() {
  return (await fetch(chrome.runtime.getURL("config.json"))).json();
}

export async function readSettings() {
  const [packaged, choices, managed] = await Promise.all([
    readPackaged(),
    chrome.storage.local.get(),
    // Firefox rejects when there is no policy.
    chrome.storage.managed.get().catch(() => ({})),
  ]);
  return mergeSettings(packaged, choices, managed);
}

/** @param {(choices: Choices) => Choices} change Gives the choices to overwrite. */
export async function choose(change) {
  await chrome.storage.local.set(change(await chrome.storage.local.get()));
}
