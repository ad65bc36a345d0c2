// What the user does with the list, and how each of its rows stands to the ad.

import { t } from "../../common/i18n.js";
import { blockedBy } from "../../common/keywords.js";
import { addKeywords, removeKeywords } from "../writer.js";

/** @import { SessionFeature } from "../controller.js" */

/** @type {SessionFeature} */
export function ideas(panel, session, signal) {
  const { view } = panel;
  /** Ideas that the ad gained while their round was on its way. Each keeps its row, so that a rank is a position. */
  let overtaken = new Set();

  function mark() {
    if (!view.ideas.hasRound) return;
    const allowed = panel.editor.allows();
    view.ideas.mark((keyword) => {
      if (!session.keywords.has(keyword)) overtaken.delete(keyword);
      if (overtaken.has(keyword)) return "held";
      if (session.keywords.has(keyword)) return session.wasAccepted(keyword) ? "added" : "typed";
      if (session.keywords.has(panel.editor.spell(keyword))) return "held";
      if (session.dismissed.has(keyword)) return "dismissed";
      return allowed(keyword) ? "open" : "blocked";
    });
  }

  /** The backend's advice for an empty list, such as to check the spelling, would mislead here. */
  function blameNegative() {
    const keywords = [...session.keywords];
    const negatives = panel.editor.allNegatives();
    const blocked = keywords.findLast(blockedBy(negatives));
    const negative = blocked && negatives.find((other) => blockedBy([other])(blocked));
    if (negative) view.set({ whyEmpty: t("negativeBlocks", negative, blocked) });
  }

  panel.events.on(signal, {
    keywords: mark,
    form: mark,
    round({ suggestions }) {
      overtaken = new Set(suggestions.map(({ keyword }) => keyword).filter((keyword) => session.keywords.has(keyword)));
      if (suggestions.length) mark();
      else blameNegative();
    },
    accept(suggestions) {
      const { iteration } = session;
      addKeywords(panel, session, new Map(suggestions.map(({ keyword, rank }) => [keyword, { iteration, rank }])));
    },
    undo: (keywords) => removeKeywords(panel, session, keywords),
    dismiss({ keyword, rank }, dismissed) {
      session.dismiss(keyword, { iteration: session.iteration, rank }, dismissed);
      mark();
    },
    sense: (keyword) => session.log([{ type: "sense", keyword }]),
  });
}
