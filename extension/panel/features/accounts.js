// Asks before an ad, or work whose owner is unknown, goes to the active account.

import { t } from "../../common/i18n.js";
import { questionNotice } from "../view/notices.js";

/** @import { Account } from "../../common/types.js" */
/** @import { PageFeature } from "../controller.js" */

/** Staff share a name with the advertiser whom they act as. @param {Account} [account] */
const nameOf = (account) =>
  (account?.name || t("unnamedAccount")) + (account?.identity?.methods ? ` (${t("test")})` : "");

/** @type {PageFeature} */
export function accounts({ host, connection, state, view, events }, signal) {
  /** The move that the user has declined, and the question on screen. */
  let [declined, asked] = ["", ""];

  /** @param {"adopt" | "discard"} action */
  async function settleStranded(action) {
    await host.call(action, { account: connection.active?.id });
    await connection.check();
  }

  function ask() {
    const { active, own, hasStrandedWork } = connection;
    const move = own && active && own.id !== active.id ? `${own.id} ${active.id}` : "";
    if (!move) declined = "";
    // Until the backend has named the active account, there is nothing to offer.
    const question = !active?.identity ? "" : hasStrandedWork ? `stranded ${active.id}` : move === declined ? "" : move;
    if (question === asked) return;
    asked = question;
    if (!question || !active) return view.pin("account");
    const [name, other] = [nameOf(own), nameOf(active)];
    const keep = () => {
      declined = move;
      ask();
    };
    view.pin(
      "account",
      hasStrandedWork
        ? questionNotice(t("stranded"), t("strandedText"), [
            [t("sendAs", other), () => settleStranded("adopt")],
            [t("discard"), () => settleStranded("discard")],
          ])
        : questionNotice(t("adIsFor", name), t("adIsForText", other), [
            [t("keepAccount", name), keep],
            [t("moveTo", other), () => state.moveToActiveAccount()],
          ]),
    );
  }

  events.on(signal, { connection: ask });
}
