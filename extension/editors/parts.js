// Finds the rest of the ad by its labels. The whole label must fit: "Campaign title" and "Image URL" are no part of an ad.

/** @import { Part } from "./contract.js" */
/** @import { Control } from "./labels.js" */

/** @type {Part[]} */
export const PARTS = ["title", "description", "url", "negatives"];

/** For each part, the labels that name it for sure, then those that do where nothing else does. */
const LABELS = {
  title: [
    /^((ad|long|short|main) )?headline$|^ad title$|^(título do anúncio|título longo|manchete)$/,
    /^(title|título)$/,
  ],
  description: [
    /^ad (description|text|copy|body)$|^(descrição|texto) do anúncio$/,
    /^(description( line)?|body( text)?|descrição)$/,
  ],
  url: [
    /^(final|destination|target|click(-?through)?|ad|link) url$|^landing page( url)?$|^(url final|(url|página) de destino)$/,
    /^(url|destination)$/,
  ],
  campaign: [/^campaign( name| title)?$|^(nome da )?campanha$/],
  group: [/^ad ?group( name)?$|^(nome do )?grupo de anúncios$/],
};
const NOT_SHOWN_TO_ANYONE = /\binternal|\bprivate|\bnotes?\b|\bintern[oa]|only you|not (be )?(shown|visible)/i;

/** @param {string} label Without counters, hints and marks: "Headline 2 (optional) *" is a headline. */
const bare = (label) =>
  label
    .toLowerCase()
    .replace(/\(.*|[:*].*|\d.*|\b(optional|required|opcional)\b.*/s, "")
    .trim();

/** @param {keyof LABELS | "negatives"} part @param {Control[]} controls */
export function labelledAs(part, controls) {
  if (part === "negatives") return controls.filter((control) => control.isNegativeKeywords);
  const labelled = controls.map((control) => ({ control, label: bare(control.name) }));
  for (const pattern of LABELS[part]) {
    const found = labelled.filter(({ label }) => pattern.test(label)).map(({ control }) => control);
    const shown = part === "campaign" || part === "group" ? found : found.filter(isShownInAds);
    if (shown.length) return shown;
  }
  return [];
}

/** @param {Control} control */
const isShownInAds = (control) => !NOT_SHOWN_TO_ANYONE.test(`${control.instructions} ${control.heading}`);
