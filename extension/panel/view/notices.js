// What the panel says in place of a list, or below one.

import { h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { icon } from "../../common/icons.js";
import { button, iconButton } from "./controls.js";

/** @import { Child } from "../../common/dom.js" */
/** @import { Fault, Rewrite } from "../../common/types.js" */
/** @import { Shown } from "./view.js" */

/** @param {string} kind @param {Parameters<typeof icon>[0]} picture @param {string | Node} title @param {Child} text @param {Child[]} buttons */
function notice(kind, picture, title, text, ...buttons) {
  const words = h(
    "div",
    { class: "text" },
    typeof title === "string" ? h("strong", {}, title) : title,
    text && h("p", {}, text),
  );
  return h("div", { class: `notice ${kind}` }, icon(picture), words, ...buttons);
}

/** @param {{fault: Fault, detail?: string}} trouble @param {{openSettings?: () => void, retry: () => void}} actions */
export function troubleNotice({ fault, detail }, { openSettings, retry }) {
  const settings = openSettings && button(t("openSettings"), openSettings);
  const reload = button(t("reload"), () => location.reload());
  const remedy = {
    unconfigured: settings,
    unauthorized: settings ?? reload,
    updated: reload,
    down: button(t("retry"), retry),
    refused: null,
  }[fault];
  const text = fault === "refused" ? detail : t(fault === "unauthorized" && !settings ? "expiredText" : `${fault}Text`);
  return notice("trouble", "alert", t(fault), text, remedy);
}

/** @param {() => void} point */
export function askingNotice(point) {
  return notice("", "target", t("asking"), t("askingText"), button(t("point"), point, "primary"));
}

/** @param {string} title @param {() => void} cancel */
export function pointingNotice(title, cancel) {
  return notice("pointing", "target", title, t("pointingText"), iconButton("close", t("cancel"), cancel));
}

/** @param {string} title @param {string} [text] */
export function warningNotice(title, text) {
  return notice("warning", "alert", title, text);
}

/** @param {string} title @param {string} text @param {[string, () => unknown][]} answers The likeliest first. */
export function questionNotice(title, text, answers) {
  const buttons = answers.map(([name, click], index) => button(name, click, index ? "" : "primary"));
  return notice("question", "alert", title, text, h("div", { class: "answers" }, ...buttons));
}

/** @param {Shown} shown */
export function idleNotice({ keywords, separator }) {
  const hint = t(
    { ",": "hintComma", ";": "hintSemicolon", "|": "hintBar", " ": "hintSpace" }[separator] ?? "hintEnter",
  );
  return keywords ? notice("", "spark", t("readyTitle"), t("readyText")) : notice("", "spark", t("idleTitle"), hint);
}

/** @param {string} reason */
export function emptyNotice(reason) {
  return notice("", "search", t("emptyTitle"), reason || t("emptyText"));
}

/**
 * What outside sources have to say, above the one thing that can be done about it.
 * @param {{hasPage: boolean, pending: boolean, arrived: boolean, problems: string[]}} state
 * @param {{readPage: () => void, showArrived: () => void}} actions
 */
export function outsideNotices({ hasPage, pending, arrived, problems }, { readPage, showArrived }) {
  const status = (/** @type {string} */ name) => h("span", {}, t(name));
  const bar = arrived
    ? notice("outside arrived", "spark", status("arrived"), "", button(t("showArrived"), showArrived, "primary"))
    : pending
      ? notice("outside", "search", status("pending"), "")
      : hasPage && notice("outside", "page", button(t("readPage"), readPage, "quiet"), "");
  return [...problems.map((problem) => notice("warning", "alert", h("span", {}, problem), "")), bar];
}

export function skeleton() {
  const bars = Array.from({ length: 3 }, () => h("span", { "aria-hidden": "true" }));
  return h("div", { class: "skeleton" }, h("p", {}, t("loading")), ...bars);
}

/** @param {Rewrite} rewrite @param {{accept: () => void, dismiss: () => void}} actions */
export function rewriteNotice({ keyword, original, snippet }, { accept, dismiss }) {
  const element = notice(
    "rewrite",
    "bulb",
    h("span", {}, t("rarelyUsed", original), " ", h("strong", { dir: "auto" }, keyword)),
    snippet && h("q", { title: snippet }, snippet),
    iconButton("close", t("dismissOne", keyword), dismiss),
    iconButton("plus", t("addOne", keyword), accept, "add"),
  );
  element.dataset.rewrite = keyword;
  return element;
}
