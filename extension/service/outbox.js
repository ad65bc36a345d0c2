// The stored queue of everything that must reach the backend. Repeats are harmless there, so a letter
// is deleted only after Keykin has acknowledged it or refused it as invalid, and each publishing session's letters leave in order.

import { credentialsFor, identifyUnchecked, isOrphan, resolve } from "./accounts.js";
import { request } from "./backend.js";
import { recall, remember, transact } from "./database.js";

/** @import { Letter, Reply } from "../common/types.js" */
/** @import { Access } from "./accounts.js" */
/** @import { Credentials, Response } from "./backend.js" */

/** @typedef {Letter & {position: number}} StoredLetter */

/** The statuses with which Keykin refuses a letter for what it says. A 404 may as well mean a wrong address. */
const INVALID = [400, 413, 422];
const RECEIPTS_KEPT = 50;
const BATCH_SIZE = 500;
const KEEP_MS = 30 * 24 * 3600 * 1000;
const YIELD_MS = 80;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 15_000;

export class Outbox {
  #getAccess;
  #onBacklog;
  /** This page's or worker's letters that are still in the outbox, by position. @type {Map<number, Letter>} */
  #fresh = new Map();
  /** Those that are being stored. @type {Set<Letter>} */
  #arriving = new Set();
  #running = false;
  #again = false;
  #retryMs = FIRST_RETRY_MS;
  #notBefore = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {() => Promise<Access>} getAccess
   * @param {() => void} onBacklog Lets a service worker arrange to be woken.
   */
  constructor(getAccess, onBacklog) {
    this.#getAccess = getAccess;
    this.#onBacklog = onBacklog;
  }

  /** @param {Letter[]} letters */
  async post(letters) {
    for (const letter of letters) this.#arriving.add(letter);
    await transact("outbox", "readwrite", (store) => {
      for (const letter of letters) {
        const adding = store.add(letter);
        adding.onsuccess = () => this.#arriving.delete(letter) && this.#fresh.set(Number(adding.result), letter);
      }
    });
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

  /** For a closing page, whose requests alone outlive it. The letters stay stored, in case these fail. */
  async sendAhead() {
    const access = await this.#getAccess();
    for (const batch of inBatches([...this.#fresh.values(), ...this.#arriving])) {
      const credentials = await credentialsFor(access, batch[0].account);
      if (credentials) void send(credentials, batch, true);
    }
  }

  /** Whether the backend has this session's ad. @param {string} session @returns {Promise<Reply<boolean>>} */
  async receipt(session) {
    const receipt = (await receipts()).findLast((other) => other.session === session);
    return receipt?.refusal ? { fault: "refused", detail: receipt.refusal } : { value: Boolean(receipt) };
  }

  /** The letters that no account can send, since nobody knows whose they are. */
  async stranded() {
    const [access, letters] = await Promise.all([this.#getAccess(), readAll()]);
    const orphans = new Set();
    for (const id of new Set(letters.map(({ account }) => account))) {
      if (await isOrphan(access, await resolve(access, id))) orphans.add(id);
    }
    return letters.filter(({ account }) => orphans.has(account));
  }

  /** @param {StoredLetter[]} letters */
  discard(letters) {
    for (const { position } of letters) this.#fresh.delete(position);
    return transact("outbox", "readwrite", (store) => letters.forEach(({ position }) => store.delete(position)));
  }

  /** Says whether the outbox is now empty. */
  async #deliverAll() {
    const letters = await readAll();
    if (!letters.length) return true;
    this.#onBacklog();
    await identifyUnchecked(await this.#getAccess());
    /** Accounts and publishing sessions that must wait, without holding up the others. */
    const held = new Set();
    for (const batch of inBatches(letters)) {
      const [{ account, session }] = batch;
      if (batch.every(({ time }) => Date.now() - time > KEEP_MS)) {
        await this.discard(batch);
      } else if (!held.has(account) && !held.has(session)) {
        const credentials = await credentialsFor(await this.#getAccess(), account);
        const failure = credentials && (await this.#deliver(credentials, batch));
        if (!credentials || failure)
          held.add(failure?.status === 500 || failure?.fault === "refused" ? session : account);
        if (failure?.retryAfter) this.#notBefore = Date.now() + Math.min(failure.retryAfter * 1000, LAST_RETRY_MS);
      }
    }
    return held.size === 0;
  }

  /**
   * Gives the failure if the batch must be tried again. An invalid batch is halved until the letter at fault is alone.
   * @param {Credentials} credentials @param {StoredLetter[]} batch
   * @returns {Promise<Response | undefined>}
   */
  async #deliver(credentials, batch) {
    const [{ kind, session }] = batch;
    let response = await send(credentials, batch);
    // The backend has lost the session, as after a restore, or refused the letter that opened it.
    if (response.status === 404 && kind !== "open") {
      const opened = await send(credentials, [{ ...batch[0], kind: "open", body: {} }]);
      if (!opened.fault) response = await send(credentials, batch);
    }
    const refusal =
      response.fault === "refused" && INVALID.includes(response.status ?? 0) ? response.detail : undefined;
    if (response.fault && !refusal) return response;
    if (refusal && batch.length > 1) {
      const half = batch.length >> 1;
      return (await this.#deliver(credentials, batch.slice(0, half))) ?? this.#deliver(credentials, batch.slice(half));
    }
    if (refusal) console.warn(`Keykin's backend refused a letter (${kind}):`, refusal);
    if (kind === "publish")
      await remember("receipts", [...(await receipts()), { session, refusal }].slice(-RECEIPTS_KEPT));
    await this.discard(batch);
  }
}

/** @returns {Promise<StoredLetter[]>} */
const readAll = () => transact("outbox", "readonly", (store) => store.getAll());

/** @returns {Promise<{session: string, refusal?: string}[]>} */
const receipts = async () => (await recall("receipts")) ?? [];

/**
 * Neighbouring events of one publishing session travel together.
 * @template {Letter} Item @param {Item[]} letters
 */
function inBatches(letters) {
  /** @type {Item[][]} */
  const batches = [];
  for (const letter of letters) {
    const last = batches.at(-1);
    const joins = last && letter.kind === "event" && last[0].kind === "event" && last[0].session === letter.session;
    if (joins && last.length < BATCH_SIZE) last.push(letter);
    else batches.push([letter]);
  }
  return batches;
}

/** @param {Credentials} credentials @param {Letter[]} batch @param {boolean} [keepalive] */
function send(credentials, batch, keepalive) {
  const [{ kind, session, body }] = batch;
  const path = sessionPath(session);
  if (kind === "open") return request(credentials, "PUT", path, body, { expecting: "code", keepalive });
  if (kind === "publish") return request(credentials, "POST", `${path}/publish`, body, { expecting: "id", keepalive });
  const events = batch.map((letter) => ({ ...letter.body, age_ms: Math.max(0, Date.now() - letter.time) }));
  return request(credentials, "POST", `${path}/events`, { events }, { expecting: "stored", keepalive });
}

/** @param {string} session */
export function sessionPath(session) {
  return `/v1/sessions/${encodeURIComponent(session)}`;
}
