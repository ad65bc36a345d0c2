// How the view, the page and the features tell each other what has happened, without knowing each other.

/** @import { Round, Suggestion } from "../common/types.js" */
/** @import { Values } from "./preferences.js" */
/** @import { Save } from "./state.js" */

/** @typedef {{url?: string, sort?: string}} Choices The page to take ideas from, and the list's order. */

/**
 * @typedef {object} Happenings Each with its arguments.
 * @property {[typed: string[]]} keywords The field's keywords have been read.
 * @property {[]} form The user has paused after changing anything in the form.
 * @property {[]} written The panel has written to the field, which may have changed what kind of field it is.
 * @property {[]} looked The page has been looked at again.
 * @property {[]} connection The accounts or the backend's state have been read again.
 * @property {[]} free The user has stopped aiming at the list, or has expanded the panel.
 * @property {[round: Round]} round It is on screen.
 * @property {[save: Save]} published
 * @property {[]} leaving The page is closing.
 * @property {[choices?: Choices]} more The user asks for a round. `choices` also hold for the session's later ones.
 * @property {[]} outdated A new round would have more, though the user has not asked for one.
 * @property {[suggestions: Suggestion[]]} accept
 * @property {[keywords: string[]]} undo
 * @property {[suggestion: Suggestion, dismissed: boolean]} dismiss
 * @property {[sense: string]} sense
 * @property {[suggestion: Suggestion]} seen Its row has come on screen.
 * @property {[method: string | undefined]} forceMethod
 * @property {[change: Values]} prefer
 * @property {[]} retry
 * @property {[]} escape
 * @property {[]} showForm The user wants to see which fields are read.
 * @property {[what: "field" | "save"]} point
 * @property {[]} corrected The user has changed how the form is read.
 * @property {[]} saved The user says that the ad is saved.
 */

/** @typedef {<Type extends keyof Happenings>(type: Type, ...details: Happenings[Type]) => void} Emit */
/** @typedef {{[Type in keyof Happenings]?: (...details: Happenings[Type]) => unknown}} Listeners */

export class Events {
  /** @type {Set<Listeners>} */
  #listening = new Set();

  /** @param {AbortSignal} signal @param {Listeners} listeners */
  on(signal, listeners) {
    this.#listening.add(listeners);
    signal.addEventListener("abort", () => this.#listening.delete(listeners));
  }

  /** @type {Emit} */
  emit = (type, ...details) => {
    for (const listeners of [...this.#listening]) if (this.#listening.has(listeners)) listeners[type]?.(...details);
  };
}
