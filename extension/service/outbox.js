// The stored queue of everything that must reach the backend. Repeats are harmless there, so a letter
// is deleted only after it is acknowledged, and each publishing session's letters leave in order.

import { request } from "./backend.js";
import { transact } from "./database.js";

/** @import { Credentials, Response } from "./backend.js" */

/**
 * @typedef {object} Letter
 * @property {string} account
 * @property {string} session
 * @property {"open" | "event" | "publish"} kind
 * @property {object} body
 * @property {number} time
 */
/** @typedef {Letter & {position: number}} StoredLetter */

const BATCH_SIZE = 500;
const KEEP_MS = 30 * 24 * 3600 * 1000;
const YIELD_MS = 80;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 15_000;

export class Outbox {
  #credentialsFor;
  #onBacklog;
  #running = false;
  #again = false;
  #retryMs = FIRST_RETRY_MS;
  #notBefore = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {(account: string) => Promise<Credentials | undefined>} credentialsFor
   * @param {() => void} onBacklog Lets a service worker arrange to be woken.
   */
  constructor(credentialsFor, onBacklog) {
    this.#credentialsFor = credentialsFor;
    this.#onBacklog = onBacklog;
  }

  /** @param {Letter[]} letters */
  async post(letters) {
    await transact("outbox", "readwrite", (store) => letters.forEach((letter) => store.add(letter)));
    this.#onBacklog();
    // Events yield to the round that usually follows them. A publish may be the page's last act.
    setTimeout(() => this.flush(), letters.at(-1)?.kind === "event" ? YIELD_MS : 0);
  }

  async flush() {
    this.#again = true;
    if (this.#running || Date.now() < this.#notBefore) this.#onBacklog();
    if (this.#running) return;
    this.#running = true;
    clearTimeout(this.#timer);
    let done = false;
    try {
      while (this.#again && Date.now() >= this.#notBefore) {
        this.#again = false;
        done = await this.#deliverAll();
      }
    } finally {
      this.#running = false;
      const wait = Math.max(this.#retryMs, this.#notBefore - Date.now());
      if (!done) this.#timer = setTimeout(() => this.flush(), wait);
      this.#retryMs = done ? FIRST_RETRY_MS : Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    }
  }

  /** Says whether the outbox is now empty. */
  async #deliverAll() {
    /** @type {StoredLetter[]} */
    const letters = await transact("outbox", "readonly", (store) => store.getAll());
    if (letters.length) this.#onBacklog();
    /** Accounts and publishing sessions that must wait, without holding up the others. */
    const held = new Set();
    for (const batch of inBatches(letters)) {
      const [{ account, session }] = batch;
      if (batch.every(({ time }) => Date.now() - time > KEEP_MS)) {
        await discard(batch);
      } else if (!held.has(account) && !held.has(session)) {
        const credentials = await this.#credentialsFor(account);
        const failure = credentials && (await deliver(credentials, batch));
        if (!credentials || failure) held.add(failure?.status === 500 ? session : account);
        if (failure?.retryAfter) this.#notBefore = Date.now() + Math.min(failure.retryAfter * 1000, LAST_RETRY_MS);
      }
    }
    return held.size === 0;
  }
}

/** @param {StoredLetter[]} letters Neighbouring events of one publishing session travel together. */
function inBatches(letters) {
  /** @type {StoredLetter[][]} */
  const batches = [];
  for (const letter of letters) {
    const last = batches.at(-1);
    const joins = last && letter.kind === "event" && last[0].kind === "event" && last[0].session === letter.session;
    if (joins && last.length < BATCH_SIZE) last.push(letter);
    else batches.push([letter]);
  }
  return batches;
}

/**
 * Gives the failure if the batch must be tried again. A refused batch is halved until the letter at fault is alone.
 * @param {Credentials} credentials @param {StoredLetter[]} batch
 * @returns {Promise<Response | undefined>}
 */
async function deliver(credentials, batch) {
  const response = await send(credentials, batch);
  if (response.fault === "refused" && batch.length > 1) {
    const half = batch.length >> 1;
    return (await deliver(credentials, batch.slice(0, half))) ?? deliver(credentials, batch.slice(half));
  }
  if (response.fault === "refused") console.warn(`Keykin's backend refused an ${batch[0].kind}:`, response.detail);
  else if (response.fault) return response;
  await discard(batch);
}

/** @param {Credentials} credentials @param {StoredLetter[]} batch */
function send(credentials, batch) {
  const [{ kind, session, body }] = batch;
  const path = sessionPath(session);
  if (kind === "open") return request(credentials, "PUT", path, body);
  if (kind === "publish") return request(credentials, "POST", `${path}/publish`, body);
  const events = batch.map((letter) => ({ ...letter.body, age_ms: Math.max(0, Date.now() - letter.time) }));
  return request(credentials, "POST", `${path}/events`, { events });
}

/** @param {StoredLetter[]} batch */
function discard(batch) {
  return transact("outbox", "readwrite", (store) => batch.forEach(({ position }) => store.delete(position)));
}

/** @param {string} session */
export function sessionPath(session) {
  return `/v1/sessions/${encodeURIComponent(session)}`;
}
