// Where in an app the user is, and whether two addresses show the same form for different ads.

/** An id or a slug, as opposed to a word that names a kind of page. */
const NAMES_A_THING = /[\d*%_-]/;

/** The fragment counts only where an app routes by it. */
const route = () => (/^#[!/]/.test(location.hash) ? location.hash : "");

export const currentPlace = () => location.pathname + location.search + route();

/** The address without its queries. */
export const currentPath = () => location.pathname + route().replace(/\?.*/, "");

/**
 * @param {string} one @param {string} other Both from `currentPath`.
 * @param {boolean} sameLabel With the field's own name to go by, one plain word in the middle may differ too.
 */
export function areAlike(one, other, sameLabel) {
  const [left, right] = [one, other].map((path) => path.split(/[/#!]+/).filter(Boolean));
  if (left.length !== right.length) return false;
  const differing = [...left.keys()].filter(
    (index) => left[index] !== right[index] && !(NAMES_A_THING.test(left[index]) && NAMES_A_THING.test(right[index])),
  );
  const [first, second] = differing;
  return first === undefined || (sameLabel && second === undefined && first > 0 && first < left.length - 1);
}
