// Warns of a keyword or a field that the editor will not take, since some editors lose the whole edit without a word.

import { t } from "../../common/i18n.js";
import { warningNotice } from "../view/notices.js";

/** @import { PageFeature } from "../controller.js" */

/** @type {PageFeature} */
export function limits(panel, signal) {
  let shown = "";

  function check() {
    const breach = panel.editor?.breach();
    const words = breach ? t(...breach) : "";
    if (words !== shown) panel.view.pin("limit", words ? warningNotice(words) : undefined);
    shown = words;
  }

  // A keyword that the user has just typed is checked at the pause that follows, so that its round comes first.
  panel.events.on(signal, { form: check, keywords: (typed) => typed.length || check() });
}
