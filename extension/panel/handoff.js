// What one page hands to the next in the same tab. It is stored only between the two, so a
// duplicated tab, which copies sessionStorage, finds nothing and gets a publishing session of its own.

/** @import { Handoff } from "./state.js" */

const KEEP_MS = 30 * 60 * 1000;

/** Frames of one origin share the tab's storage. @param {Window} frame @returns {string} */
function keyOf(frame) {
  const { parent } = frame;
  if (parent === frame) return "keykin";
  return `${keyOf(parent)}/${Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(frame)}`;
}

const key = keyOf(window);

/** @returns {Handoff | undefined} */
export function takeHandoff() {
  try {
    const { time, ...handoff } = JSON.parse(sessionStorage.getItem(key) ?? "{}");
    sessionStorage.removeItem(key);
    if (!(Date.now() - time < KEEP_MS)) return;
    // Version 0.1 kept unsent letters in the session. Its page hands them over when the extension is updated.
    const { unsent = [], account, id } = handoff.session;
    return { unsent: unsent.map((/** @type {object} */ entry) => ({ ...entry, account, session: id })), ...handoff };
  } catch {
    // Sandboxed frames have no storage.
    return undefined;
  }
}

/** @param {Handoff} [handoff] */
export function leaveHandoff(handoff) {
  try {
    if (handoff) sessionStorage.setItem(key, JSON.stringify({ ...handoff, time: Date.now() }));
  } catch (error) {
    console.warn("Keykin cannot follow this ad to the next page:", error);
  }
}
