// An account is named by its owner once the backend has said who that is, so that events which wait
// under an expired token leave with its replacement, and never with another advertiser's.

import { fingerprint } from "../common/ids.js";
import { request } from "./backend.js";
import { recall, remember } from "./database.js";

/** @import { Account, Identity } from "../common/types.js" */
/** @import { Credentials } from "./backend.js" */

/** @typedef {{token: string, name?: string}} Login */
/** @typedef {{backend: string, logins: Login[], active?: Login}} Access */

/** @type {Map<string, Identity>} */
const identities = new Map();

/** @param {string} id @returns {Promise<Identity | undefined>} */
async function identityOf(id) {
  const identity = identities.get(id) ?? (await recall(id));
  if (identity) identities.set(id, identity);
  return identity;
}

/** @param {string} token */
const tokenId = (token) => `token:${fingerprint(token)}`;

/** @param {Identity} identity */
const ownerId = ({ role, advertiser }) => `owner:${role}:${advertiser}`;

/** @param {Login} login @returns {Promise<Account>} */
export async function describe({ token, name }) {
  const identity = await identityOf(tokenId(token));
  return {
    ids: identity ? [ownerId(identity), tokenId(token)] : [tokenId(token)],
    name: name || identity?.advertiser || identity?.role || "",
    identity,
  };
}

/**
 * Asks the backend whose token this is, and keeps the answer.
 * @param {Credentials} credentials
 */
export async function identify(credentials) {
  const reply = await request(credentials, "GET", "/v1/me");
  if (!reply.fault) {
    identities.set(tokenId(credentials.token), reply.value);
    await remember(tokenId(credentials.token), reply.value);
  }
  return reply;
}

/**
 * The credentials that now stand for an account: the active token if it fits, else the newest that does.
 * @param {Access} access @param {string} id
 * @returns {Promise<Credentials | undefined>}
 */
export async function credentialsFor({ backend, logins, active }, id) {
  const identity = id.startsWith("token:") ? await identityOf(id) : undefined;
  const wanted = identity ? ownerId(identity) : id;
  for (const login of [active ?? [], logins.toReversed()].flat()) {
    if ((await describe(login)).ids.includes(wanted)) return { backend, token: login.token };
  }
}
