// Settings come from three places. The company's policy beats the user's choices, which beat the
// config.json that `keykin extension` wrote. Tokens and sites from all three add up.
// The choices and the policy are kept in IndexedDB, which, unlike extension storage, content scripts cannot read.

import { fingerprint, uuid } from "../common/ids.js";
import { recall, remember } from "../service/database.js";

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
function mergeSettings(packaged, choices, managed) {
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
  const [packaged, choices = {}, policy = {}] = await Promise.all([
    readPackaged(),
    recall("choices"),
    recall("policy"),
  ]);
  return mergeSettings(packaged, choices, policy);
}

/** Managed storage takes seconds to answer after the browser starts, so settings are read from a copy of it. */
export async function copyPolicy() {
  // Firefox rejects when there is no policy.
  const policy = await chrome.storage.managed.get().catch(() => ({}));
  if (JSON.stringify(policy) !== JSON.stringify((await recall("policy")) ?? {})) await store("policy", policy);
}

/** @param {(choices: Choices) => Choices} change Gives the choices to overwrite. */
export function choose(change) {
  return navigator.locks.request("choices", async () => {
    const choices = (await recall("choices")) ?? {};
    await store("choices", { ...choices, ...change(choices) });
  });
}

/** @param {() => unknown} listener */
export function onSettingsChanged(listener) {
  chrome.storage.local.onChanged.addListener((changes) => void (changes.revision && listener()));
}

/** @param {"choices" | "policy"} key @param {object} value */
async function store(key, value) {
  await remember(key, value);
  await chrome.storage.local.set({ revision: uuid() });
}
