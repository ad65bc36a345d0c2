// The contract that every kind of keyword field meets, and the shape of a profile.

/** @import { Rules } from "../common/types.js" */

/**
 * @typedef {object} Change
 * @property {string[]} entries All that the field holds, as written.
 * @property {"user" | "history" | "page"} by "history" is the browser's undo or redo.
 * @property {string} [open] The entry that is still being typed.
 */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element The whole of it; the panel goes after this.
 * @property {HTMLElement} input The part that takes the keyboard.
 * @property {string} separators What ends a keyword, the preferred one first. Empty for tags.
 * @property {boolean} editing The user is in the middle of a keyword.
 * @property {() => string[]} read The entries, as written.
 * @property {() => string[]} saved The entries that a save would keep.
 * @property {(entries: string[]) => number} lengthWith The text's length if these were added.
 * @property {(entries: string[]) => Promise<void>} add
 * @property {(keyword: string) => Promise<void>} remove As the field spells it.
 * @property {(report: (change: Change) => void, signal: AbortSignal) => void} watch Skips `add` and `remove`.
 * @property {() => void} sync Reports what the page itself has changed.
 * @property {() => void} finish Reports the open entry as finished.
 * @property {() => void} resume Reports, as the user's, what was typed before `watch` began.
 * @property {(text: string) => string[]} [split] The entries that this text would be.
 * @property {() => HTMLElement | undefined} [stagingButton]
 */

/**
 * @typedef {object} Profile docs/editors.md explains each key.
 * @property {string} name
 * @property {string} field
 * @property {string} [separators]
 * @property {string} [staging_button]
 * @property {boolean} [match_types]
 * @property {boolean} [slugs]
 * @property {boolean} [literal_signs]
 * @property {string[]} [reserved_words]
 * @property {number} [max_characters]
 * @property {number} [max_keywords]
 * @property {Rules} [rules]
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [url]
 * @property {string} [negatives]
 * @property {string} [id_in_address]
 * @property {boolean} [only_new_keywords]
 * @property {SaveSignal} [saved]
 */

/** @typedef {{address?: string, selector?: string, id_attribute?: string, id_pattern?: string}} SaveSignal */

/** @typedef {"title" | "description" | "url" | "negatives"} Part What is read besides the keywords. */

/** @typedef {"save" | "create" | "saveAndNew" | "next" | "told"} SaveKind By the button's name. "told" is the user's word. */

/**
 * @typedef {object} FormChoices How the user wants one form read. A part is a selector, or "" for none.
 * @property {string} path
 * @property {string} field A selector.
 * @property {string} [signature] The field's, from `Control`.
 * @property {string} [separator]
 * @property {string} [save] The button's name.
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [url]
 * @property {string} [negatives]
 */

export {};
