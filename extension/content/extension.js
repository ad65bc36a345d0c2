// The panel in the extension: every call is a message to the service worker.

import { pause } from "../common/dom.js";
import { handOver } from "../common/handover.js";
import { start } from "../panel/start.js";

/** @import { Host } from "../common/types.js" */

const ATTEMPTS = 4;

/** @type {Host["call"]} */
async function call(action, details) {
  for (let attempt = 0; attempt < ATTEMPTS && chrome.runtime?.id; attempt++) {
    try {
      const reply = await chrome.runtime.sendMessage({ action, details });
      if (reply) return reply;
    } catch {
      // The worker stopped before it answered. Every action is safe to repeat.
    }
    await pause(100 * attempt);
  }
  return { fault: chrome.runtime?.id ? "down" : "updated" };
}

/** @param {WeakMap<EventTarget, string>} untouched @param {() => void} onStop The site is no longer granted. */
export function run(untouched, onStop) {
  /** @type {Host["listen"]} */
  function listen(listener) {
    chrome.runtime.onMessage.addListener((notice) => {
      void call("granted").then((reply) => listener(reply.fault || reply.value ? notice : "revoked"));
    });
  }
  return start({ call, listen, post: handOver, untouched, openSettings: () => void call("settings") }, { onStop });
}
