// Logs how far down each list the user has seen, so that nobody counts an unseen row as passed over.

/** @import { SessionFeature } from "../controller.js" */
/** @import { Event } from "../session.js" */

/** One event for a whole scroll. */
const SETTLE_MS = 300;

/** @type {SessionFeature} */
export function seen({ events }, session, signal) {
  let furthest = 0;
  /** @type {Event | undefined} */
  let unlogged;
  let timer = 0;

  function log() {
    clearTimeout(timer);
    if (unlogged) session.log([unlogged]);
    unlogged = undefined;
  }

  events.on(signal, {
    seen({ keyword, rank }) {
      if (rank <= furthest) return;
      furthest = rank;
      unlogged = { type: "seen", keyword, rank, iteration: session.iteration };
      clearTimeout(timer);
      timer = setTimeout(log, SETTLE_MS);
    },
    round() {
      log();
      furthest = 0;
    },
    leaving: log,
  });
  signal.addEventListener("abort", log);
}
