// Offers the common keyword for a rare one that the user has typed.

import { t } from "../../common/i18n.js";
import { rewriteNotice } from "../view/notices.js";
import { addKeywords } from "../writer.js";

/** @import { Rewrite } from "../../common/types.js" */
/** @import { SessionFeature } from "../controller.js" */
/** @import { Offer } from "../session.js" */

/** Of a pasted list, only the last few keywords are looked up, and only this many rewrites stand at once. */
const AT_ONCE = 2;

/** @type {SessionFeature} */
export function rewrites(panel, session, signal) {
  const { view } = panel;
  /** @type {(Rewrite & {offer: Offer})[]} */
  let offered = [];
  /** Typed keywords that have not been looked up. @type {string[]} */
  let unchecked = [];
  let lookups = 0;

  /** @param {string} keyword */
  const isNew = (keyword) => !session.keywords.has(keyword) && !session.dismissed.has(keyword);

  /** @param {string} original */
  async function lookUp(original) {
    view.set({ lookingUp: ++lookups > 0 });
    const reply = await session.rewrites(original);
    if (signal.aborted) return;
    if (!reply.fault && reply.value.rewrites.length && session.keywords.has(original))
      offer(original, reply.value.rewrites);
    view.set({ lookingUp: --lookups > 0 });
  }

  /** @param {string} original @param {{keyword: string, snippet?: string}[]} found Best first. */
  function offer(original, found) {
    const allowed = panel.editor.allows();
    const best = found.find(({ keyword }) => allowed(keyword));
    // The keyword is rare, not misspelt, whatever becomes of its rewrite.
    view.set({ whyEmpty: best ? null : t("rewriteBlocked", original, found[0].keyword) });
    if (!best || !isNew(best.keyword) || offered.some(({ keyword }) => keyword === best.keyword)) return;
    /** @type {Offer} */
    const offer = { iteration: session.iteration, rank: 1, source: "rewrite", original };
    offered = [...offered, { ...best, original, offer }].slice(-AT_ONCE);
    session.log([{ type: "offered", keyword: best.keyword, ...offer }]);
    draw();
  }

  function draw() {
    if (!offered.length) return;
    const allowed = panel.editor.allows();
    const standing = offered.filter(
      ({ keyword, original }) => session.keywords.has(original) && isNew(keyword) && allowed(keyword),
    );
    view.showRewrites(standing, (rewrite) =>
      rewriteNotice(rewrite, {
        accept: () => addKeywords(panel, session, new Map([[rewrite.keyword, rewrite.offer]])),
        dismiss() {
          session.dismiss(rewrite.keyword, rewrite.offer);
          draw();
        },
      }),
    );
  }

  panel.events.on(signal, {
    keywords(typed) {
      unchecked = [...unchecked, ...typed].slice(-AT_ONCE);
      draw();
    },
    form: draw,
    round: () => unchecked.splice(0).forEach(lookUp),
  });
}
