// Asks for rounds one at a time, and shows each only when that takes nothing from under the user.

import { language } from "../../common/i18n.js";
import { uuid } from "../../common/ids.js";

/** @import { Round } from "../../common/types.js" */
/** @import { SessionFeature } from "../controller.js" */
/** @import { Choices } from "../events.js" */

/** @typedef {{id: string, trigger: "typed" | "requested"}} Request A retry keeps the id. */

/** One deep list a round, so that "Show more" needs no request. */
const DEPTH = 200;

/** @type {SessionFeature} */
export function rounds(panel, session, signal) {
  const { view, events } = panel;
  /** @type {Request | undefined} */
  let wanted;
  /** @type {Request | undefined} */
  let failed;
  /** An answer that waits to be shown. @type {{round: Round, request: Request} | undefined} */
  let held;
  let loading = false;
  /** @type {Choices} */
  const choices = {};

  /** @param {Request["trigger"]} trigger */
  function want(trigger) {
    failed = undefined;
    if (wanted?.trigger !== "requested" || trigger === "requested") wanted = { id: uuid(), trigger };
    advance();
  }

  function advance() {
    const free = !view.isInUse;
    // Only a list that the user has asked for may take the place of ticked ideas.
    const mayReplace = !view.ideas.selection.length || held?.request.trigger === "requested";
    if (wanted?.trigger === "requested" || (free && mayReplace)) {
      if (held) show(held.round);
      if (wanted && !loading) void ask(wanted);
    }
    view.set({ loading, waiting: !loading && Boolean(wanted ?? held) });
  }

  /** @param {Request} request */
  async function ask(request) {
    wanted = failed = undefined;
    loading = true;
    // Sending a URL fetches it, so another one needs another click.
    if (choices.url && choices.url !== panel.editor.readContext().url) choices.url = undefined;
    const { sort } = choices;
    const context = { ...panel.editor.roundContext(), ...choices };
    const reply = await session.round({ ...context, limit: DEPTH, language, ...request });
    loading = false;
    if (signal.aborted) return;
    if (reply.fault) failed = request;
    else held = { round: { ...reply.value, sort }, request };
    panel.update(reply);
    advance();
  }

  /** @param {Round} round */
  function show(round) {
    held = undefined;
    session.show(round);
    view.showRound(round);
    events.emit("round", round);
  }

  events.on(signal, {
    keywords: (typed) => typed.length && want("typed"),
    free: advance,
    outdated: () => want("typed"),
    more(chosen) {
      Object.assign(choices, chosen);
      panel.editor.field.finish();
      panel.editor.field.sync();
      if (!signal.aborted) want("requested");
    },
    connection: () => failed && !loading && !panel.connection.trouble && ask(failed),
  });
}
