// What one page hands to the next in the same tab. It is stored only between the two, so a
// duplicated tab, which copies sessionStorage, finds nothing and gets a publishing session of its own.

/** @import { Draft } from "./publisher.js" */
/** @import { Stored } from "./session.js" */

/** @typedef {{session: Stored, place: string, submitted: boolean, draft?: Draft, time: number}} Carry */

const KEEP_MS = 30 * 60 * 1000;

/** Frames of one origin share the tab's storage. @param {Window} frame @returns {string} */
function keyOf(frame) {
  const { parent } = frame;
  if (parent === frame) return "keykin";
  return `${keyOf(parent)}/${Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(frame)}`;
}

const key = keyOf(window);

/** @returns {Carry | undefined} */
export function takeCarry() {
  try {
    const carry = JSON.parse(sessionStorage.getItem(key) ?? "null");
    sessionStorage.removeItem(key);
    return carry && Date.now() - carry.time < KEEP_MS ? carry : undefined;
  } catch {
    // Sandboxed frames have no storage.
    return undefined;
  }
}

/** @param {Carry} carry */
export function leaveCarry(carry) {
  try {
    sessionStorage.setItem(key, JSON.stringify(carry));
  } catch (error) {
    console.warn("Keykin cannot follow this ad to the next page:", error);
  }
}

/** The address, with the fragment only where an app routes by it. */
export function currentPlace() {
  return location.pathname + location.search + (/^#[!/]/.test(location.hash) ? location.hash : "");
}
