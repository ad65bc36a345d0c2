// How letters get from a page to the outbox. A message would be dropped if the tab closed while the
// worker was waking up; a write to extension storage is not, and it wakes the worker too.

import { uuid } from "./ids.js";

const PREFIX = "letters:";
let count = 0;

/** @param {object[]} letters */
export function handOver(letters) {
  const key = `${PREFIX}${Date.now()}:${String(count++).padStart(9, "0")}:${uuid()}`;
  return chrome.storage.local.set({ [key]: letters });
}

/** @param {(letters: any[]) => Promise<unknown>} keep Gets them oldest first. They are deleted once it has them. */
export async function takeOver(keep) {
  const stored = await chrome.storage.local.get();
  const keys = Object.keys(stored).filter((key) => key.startsWith(PREFIX));
  if (!keys.length) return;
  await keep(keys.sort().flatMap((key) => stored[key]));
  await chrome.storage.local.remove(keys);
}
