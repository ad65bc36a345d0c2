// Shapes that cross between the page, the service and the backend.

/**
 * @typedef {object} Suggestion
 * @property {string} keyword
 * @property {number} rank
 * @property {string} reason
 * @property {boolean} [non_obvious]
 * @property {string} [sense]
 * @property {number} [searches]
 * @property {string[]} [already_in] The ids of the advertiser's other ads that have it.
 * @property {string} [theme] The heading of the ad's page that it stands under.
 * @property {MarketFigures} [market]
 * @property {OwnFigures} [own]
 * @property {Forecast} [forecast]
 */

/** @typedef {{source: string, currency?: string, first_day?: string, last_day?: string}} Origin */
/** @typedef {Origin & {volume?: number, low_bid?: number, high_bid?: number, competition?: string}} MarketFigures */
/** @typedef {Origin & {clicks: number, impressions?: number, cost?: number, conversions?: number}} OwnFigures */
/** @typedef {[low: number, high: number]} Range */
/** @typedef {{basis: string, clicks: Range, cost?: Range, currency?: string}} Forecast For 30 days. */

/**
 * @typedef {object} Round
 * @property {number} iteration
 * @property {Suggestion[]} suggestions
 * @property {string} [reason] Why the list is empty.
 * @property {{keyword: string, meaning: string}[]} [understood]
 * @property {boolean} [pending] Outside ideas are on their way.
 * @property {string[]} [problems] Why an outside source gave none.
 * @property {string} [sort] The order that it was asked for in.
 */

/** @typedef {{iteration: number, arrived: boolean, pending: boolean, problems: string[]}} Arrival Of outside ideas. */

/**
 * @typedef {object} Rewrite
 * @property {string} keyword
 * @property {string} original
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
 * @property {string[]} keywords With their match marks, as are the negatives.
 * @property {string} [id]
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [url]
 * @property {string[]} [negatives]
 * @property {boolean} [partial] The editor does not show the keywords that the ad has already.
 */

/**
 * @typedef {object} Identity Whose token it is, according to the backend.
 * @property {string} role
 * @property {string | null} advertiser
 * @property {string[]} [methods] Those that staff may force.
 */

/**
 * @typedef {object} Account An account without its token.
 * @property {string} id Its owner's or, until the backend has named the owner, its token's.
 * @property {boolean} [refused] The backend did not accept the token when last asked.
 * @property {string} name
 * @property {Identity} [identity]
 */

/**
 * @typedef {object} Letter Something that must reach the backend.
 * @property {string} account
 * @property {string} session
 * @property {"open" | "event" | "publish"} kind
 * @property {object} body
 * @property {number} time
 */

/** @typedef {"unconfigured" | "unauthorized" | "down" | "refused" | "updated"} Fault */

/**
 * @template T
 * @typedef {{value: T, fault?: undefined} | {fault: Fault, detail?: string}} Reply
 */

/**
 * @typedef {object} Host What differs between the extension and the script tag.
 * @property {(action: string, details?: object) => Promise<Reply<any>>} call Reaches `service/service.js`.
 * @property {(letters: Letter[]) => Promise<unknown>} post Puts them in the outbox.
 * @property {(listener: (notice: "changed" | "point" | "revoked") => void) => void} listen
 * @property {() => void} [openSettings]
 * @property {() => void} [leave] The page is closing.
 * @property {(account?: string) => void} [sameUser] Only where the page supplies the token. This account's ad goes
 *   on here, so that token is the same user's.
 * @property {WeakMap<EventTarget, string>} [untouched] What each box held before the user typed ahead of the panel.
 */

export {};
