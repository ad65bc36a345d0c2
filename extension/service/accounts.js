// An account is named by its owner once the backend has said who that is, so that work which waits
// under an expired token leaves with its replacement, and never with another advertiser's.
// Work under a token whose owner was never named goes only to an heir: the same user's next token, or the user's choice.

import { fingerprint } from "../common/ids.js";
import { request } from "./backend.js";
import { recall, remember } from "./database.js";

/** @import { Account, Identity } from "../common/types.js" */
/** @import { Credentials, Response } from "./backend.js" */

/** @typedef {{token: string, name?: string}} Login */
/** @typedef {{backend: string, logins: Login[], active?: Login}} Access */

/** A token's owner never changes. A closing page has no time to ask the database. @type {Map<string, Identity>} */
const identities = new Map();

/** @param {string} id @returns {Promise<Identity | undefined>} */
async function identityOf(id) {
  const identity = identities.get(id) ?? (await recall(id));
  if (identity) identities.set(id, identity);
  return identity;
}

/** @param {string} token */
export const tokenId = (token) => `token:${fingerprint(token)}`;

/** @param {Identity} identity */
export const ownerId = ({ role, advertiser }) => `owner:${role}:${advertiser}`;

/** @param {string} token */
async function idOf(token) {
  const identity = await identityOf(tokenId(token));
  return identity ? ownerId(identity) : tokenId(token);
}

/** @param {Login} login @returns {Promise<Account>} */
export async function describe({ token, name }) {
  const identity = await identityOf(tokenId(token));
  return {
    id: await idOf(token),
    name: name || identity?.advertiser || identity?.role || "",
    identity,
    refused: await recall(`refused:${tokenId(token)}`),
  };
}

/** Asks the backend whose token this is. @param {Credentials} credentials */
export const whoIs = (credentials) => request(credentials, "GET", "/v1/me", undefined, { expecting: "role" });

/** The same, and keeps the answer. @param {Credentials} credentials */
export async function identify(credentials) {
  const id = tokenId(credentials.token);
  const reply = await whoIs(credentials);
  if (!reply.fault) {
    identities.set(id, reply.value);
    await Promise.all([remember(id, reply.value), remember(`refused:${id}`, undefined)]);
  }
  if (reply.fault === "unauthorized") await remember(`refused:${id}`, true);
  return reply;
}

/** @param {Login} login */
export async function isUnchecked(login) {
  const { identity, refused } = await describe(login);
  return !identity && !refused;
}

/** @param {Access} access @returns {Promise<Map<string, Response>>} The backend's replies, by token. */
export async function identifyUnchecked({ backend, logins }) {
  const replies = new Map();
  const ask = async (/** @type {Login} */ login) =>
    backend && (await isUnchecked(login)) && replies.set(login.token, await identify({ backend, token: login.token }));
  await Promise.all(logins.map(ask));
  return replies;
}

/** Whether the backend will never name this token's owner. @param {Access} access @param {string} id */
export async function isOrphan({ logins }, id) {
  if (!id.startsWith("token:") || (await identityOf(id))) return false;
  return !logins.some(({ token }) => tokenId(token) === id) || Boolean(await recall(`refused:${id}`));
}

/** @param {string} id @param {string} heir It counts only if `id` turns out to be an orphan. */
export async function bequeath(id, heir) {
  if (id.startsWith("token:") && id !== heir) await remember(`heir:${id}`, heir);
}

/** The account that an id now stands for. @param {Access} access @param {string} id */
export async function resolve(access, id) {
  for (const passed = new Set(); id.startsWith("token:") && !passed.has(id);) {
    passed.add(id);
    const identity = await identityOf(id);
    if (identity) return ownerId(identity);
    if (await isOrphan(access, id)) id = (await recall(`heir:${id}`)) ?? id;
  }
  return id;
}

/** The login that now stands for an account: the active one if it fits, else the newest that does. @param {Access} access @param {string} id */
export async function loginFor(access, id) {
  const wanted = await resolve(access, id);
  for (const login of [access.active ?? [], access.logins.toReversed()].flat()) {
    if ((await idOf(login.token)) === wanted) return login;
  }
}

/** @param {Access} access @param {string} id @returns {Promise<Credentials | undefined>} */
export async function credentialsFor(access, id) {
  const login = access.backend ? await loginFor(access, id) : undefined;
  return login && { backend: access.backend, token: login.token };
}

/** Even if its token has been removed. @param {Access} access @param {string} id @returns {Promise<Account>} */
export async function describeId(access, id) {
  const login = await loginFor(access, id);
  if (login) return describe(login);
  const resolved = await resolve(access, id);
  return { id: resolved, name: /^owner:\w+:(.*)/s.exec(resolved)?.[1] ?? "" };
}
