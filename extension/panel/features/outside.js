// Ideas from beyond the ads. The ad's page is asked for only by a click, and what comes after its round is offered.

import { pause } from "../../common/dom.js";
import { outsideNotices } from "../view/notices.js";

/** @import { Arrival, Round } from "../../common/types.js" */
/** @import { SessionFeature } from "../controller.js" */

const [QUICK_MS, QUICK_POLLS, SLOW_MS] = [500, 10, 2000];
const MOST_FAULTS = 5;

/** @type {SessionFeature} */
export function outside(panel, session, signal) {
  const { view, events } = panel;
  /** What has become of the look-ups of the round on screen. @type {Omit<Arrival, "iteration">} */
  let news = { pending: false, arrived: false, problems: [] };
  /** @type {string | undefined} */
  let url;

  const actions = {
    readPage: () => events.emit("more", { url: panel.editor.readContext().url, sort: "theme" }),
    showArrived: () => events.emit("more"),
  };

  function draw() {
    const { pending, arrived, problems } = news;
    const shown = { pending, arrived: arrived && view.ideas.hasRound, problems, hasPage: Boolean(url) };
    view.showOutside(shown, () => outsideNotices(shown, actions));
  }

  function readUrl() {
    url = panel.connection.own && panel.editor.readContext().url;
    draw();
  }

  /** @param {Round} round */
  async function follow({ iteration, pending = false, problems = [] }) {
    news = { pending, arrived: false, problems };
    const own = news;
    readUrl();
    for (let polls = 0, faults = 0; own.pending; polls++) {
      await pause(polls < QUICK_POLLS ? QUICK_MS : SLOW_MS);
      if (signal.aborted || news !== own) return;
      const reply = await session.outside();
      if (signal.aborted || news !== own) return;
      own.pending = reply.fault ? ++faults < MOST_FAULTS : reply.value.pending;
      if (!reply.fault && reply.value.iteration === iteration) {
        // With no list on screen, there is no row that could move.
        if (reply.value.arrived && !own.arrived && !view.ideas.hasRound) events.emit("outdated");
        own.arrived = reply.value.arrived;
        own.problems = [...new Set([...problems, ...reply.value.problems])];
      }
      draw();
    }
  }

  events.on(signal, { round: follow, form: readUrl, connection: readUrl, corrected: readUrl });
  readUrl();
}
