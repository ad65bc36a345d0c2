// What the settings page and the toolbar's popup share.

import { choose } from "../background/settings.js";
import { fill, h } from "../common/dom.js";
import { language, messagesPath, t, useMessages } from "../common/i18n.js";
import { icon } from "../common/icons.js";
import { fingerprint } from "../common/ids.js";
import { describe } from "../service/accounts.js";

/** @import { Settings } from "../background/settings.js" */
/** @import { Child } from "../common/dom.js" */
/** @import { Login } from "../service/accounts.js" */

useMessages(await (await fetch(chrome.runtime.getURL(messagesPath))).text());
document.documentElement.lang = language;

/** @param {string} title @param {Child[]} content */
export function showPage(title, ...content) {
  document.title = title;
  fill(document.body, h("main", {}, h("h1", {}, h("span", { class: "mark" }, icon("logo")), title), ...content));
}

/** @param {Settings} settings @param {(login: Login, name: string) => Child} [extra] */
export async function accountChoices({ logins, active }, extra) {
  if (!logins.length) return h("p", { class: "empty" }, t("noAccounts"));
  const rows = logins.map(async (login) => {
    const { name, identity, refused } = await describe(login);
    const id = fingerprint(login.token);
    const change = () => choose(() => ({ active: id }));
    const radio = h("input", {
      type: "radio",
      name: "account",
      id: `account-${id}`,
      checked: login === active,
      change,
    });
    const label = h(
      "label",
      {},
      radio,
      h("strong", {}, name || t("unnamedAccount")),
      login.name && h("span", { class: "muted" }, identity?.advertiser),
      refused && h("span", { class: "badge refused", title: t("unauthorizedText") }, t("tokenRefused")),
      identity?.methods && h("span", { class: "badge" }, t("test")),
    );
    return h("div", { class: "item" }, label, extra?.(login, name || t("unnamedAccount")));
  });
  return h("div", { role: "radiogroup", "aria-label": t("accountsHeading") }, ...(await Promise.all(rows)));
}
