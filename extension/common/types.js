// Shapes that cross between the page, the service and the backend.

/**
 * @typedef {object} Suggestion
 * @property {string} keyword
 * @property {number} rank
 * @property {string} reason
 * @property {boolean} [non_obvious]
 * @property {string} [sense]
 * @property {number} [searches]
 */

/**
 * @typedef {object} Round
 * @property {number} iteration
 * @property {Suggestion[]} suggestions
 * @property {string} [reason] Why the list is empty.
 * @property {{keyword: string, meaning: string}[]} [understood]
 */

/**
 * @typedef {object} Rewrite
 * @property {string} keyword
 * @property {string} original
 * @property {number} rank
 * @property {string} [snippet]
 */

/**
 * @typedef {object} Rules What a platform accepts as one keyword.
 * @property {number} [max_length]
 * @property {number} [max_words]
 * @property {string} [forbidden_symbols]
 */

/**
 * @typedef {object} Ad
 * @property {string[]} keywords
 * @property {string} [id]
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [url]
 * @property {string[]} [negatives]
 */

/**
 * @typedef {object} Identity Whose token it is, according to the backend.
 * @property {string} role
 * @property {string | null} advertiser
 * @property {string[]} [methods] Those that staff may force.
 */

/**
 * @typedef {object} Account An account without its token.
 * @property {string[]} ids Names that reach it, the most lasting first.
 * @property {string} name
 * @property {Identity} [identity]
 */

/** @typedef {"unconfigured" | "unauthorized" | "down" | "refused" | "updated"} Fault */

/**
 * @template T
 * @typedef {{value: T, fault?: undefined} | {fault: Fault, detail?: string}} Reply
 */

/**
 * @typedef {object} Host What differs between the extension and the script tag.
 * @property {(action: string, details?: object) => Promise<Reply<any>>} call Reaches `service/service.js`.
 * @property {(letters: any[]) => Promise<unknown>} post Puts them in the outbox.
 * @property {(listener: (notice: "changed" | "point" | "revoked") => void) => void} listen
 * @property {() => void} [openSettings]
 * @property {WeakMap<EventTarget, string>} [untouched] What each box held before the user typed ahead of the panel.
 */

export {};
