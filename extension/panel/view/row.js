// One suggestion. Whatever happens to it, it keeps its place and its height.

import { fill, h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { icon } from "../../common/icons.js";
import { button, iconButton } from "./controls.js";
import { compact, figureLines } from "./figures.js";

/** @import { Suggestion } from "../../common/types.js" */
/** @import { Emit } from "../events.js" */

/** @typedef {"open" | "added" | "typed" | "dismissed" | "blocked" | "held"} RowState */

/** @param {string[]} ads Ids. A name is that of the ad group, without its campaign; a made-up id says nothing. */
function whereElse(ads) {
  if (ads.length > 1) return t("alreadyInMany", ads.length);
  return /^[\da-f-]{36}$/.test(ads[0]) ? t("alreadyInAnother") : t("alreadyIn", ads[0].replace(/^.* \/ /, ""));
}

export class Row {
  /** @type {RowState | undefined} */
  state;
  #emit;
  #text;
  #add;

  /** @param {Suggestion} suggestion @param {Emit} emit @param {() => void} onSelect */
  constructor(suggestion, emit, onSelect) {
    const { keyword, reason, non_obvious, searches, already_in = [] } = suggestion;
    this.suggestion = suggestion;
    this.#emit = emit;
    this.checkbox = h("input", { type: "checkbox", "aria-label": t("selectOne", keyword), change: onSelect });
    this.#add = iconButton(
      "plus",
      t("addOne", keyword),
      () => this.state === "open" && emit("accept", [suggestion]),
      "add",
    );
    this.#text = h(
      "div",
      { class: "text", click: () => this.state === "open" && this.checkbox.click() },
      h(
        "div",
        { class: "line" },
        h("span", { class: "keyword", dir: "auto" }, keyword),
        non_obvious && h("span", { class: "badge", title: t("nonObviousHint") }, t("nonObvious")),
        already_in.length > 0 &&
          h(
            "span",
            { class: "badge elsewhere", title: t("alreadyInHint", already_in.join(", ")) },
            whereElse(already_in),
          ),
        searches ? h("span", { class: "searches" }, t("searches", compact.format(searches))) : null,
      ),
      h(
        "div",
        { id: `reason-${suggestion.rank}` },
        h("div", { class: "reason", title: reason }, reason),
        ...figureLines(suggestion),
      ),
    );
    this.#add.setAttribute("aria-describedby", `reason-${suggestion.rank}`);
    this.element = h("li", { class: "row" });
  }

  get isSelected() {
    return this.state === "open" && this.checkbox.checked;
  }

  /** It only keeps the place of an idea that is no longer on offer. */
  get isGreyed() {
    return this.state === "dismissed" || this.state === "blocked" || this.state === "held";
  }

  /** @param {RowState} state */
  mark(state) {
    if (state === this.state) return;
    const { element, suggestion } = this;
    const { keyword, rank } = suggestion;
    const hadFocus = element.matches(":focus-within");
    // A long keyword takes more lines than the words that stand in for it.
    if (this.state && state !== "open") element.style.minHeight = `${element.getBoundingClientRect().height}px`;
    this.state = element.dataset.state = state;
    element.classList.toggle("greyed", this.isGreyed);
    if (this.isGreyed) {
      delete element.dataset.keyword;
      delete element.dataset.rank;
    }
    if (state === "blocked" || state === "held") {
      const why = t(state, keyword);
      // A button, so that the arrow keys pass through the row and a screen reader says why.
      const sign = iconButton(state === "held" ? "check" : "alert", why, () => {});
      sign.setAttribute("aria-disabled", "true");
      fill(element, h("span", { class: "text reason" }, why), sign);
    } else if (state === "dismissed") {
      const restore = button(t("restore"), () => this.#emit("dismiss", suggestion, false), "quiet");
      restore.setAttribute("aria-label", t("restoreOne", keyword));
      // The gap keeps a double click on "dismiss" from landing on "restore".
      fill(element, h("span", { class: "text reason" }, t("dismissed", keyword)), restore, h("span", { class: "gap" }));
    } else {
      Object.assign(element.dataset, { keyword, rank });
      const open = state === "open";
      this.checkbox.disabled = !open;
      this.checkbox.checked = false;
      this.#add.setAttribute("aria-disabled", String(!open));
      this.#add.title = open ? t("addOne", keyword) : t("inTheAd");
      fill(this.#add, icon(open ? "plus" : "check"));
      const dismiss =
        open && iconButton("close", t("dismissOne", keyword), () => this.#emit("dismiss", suggestion, true), "second");
      const undo =
        state === "added" && iconButton("undo", t("undoOne", keyword), () => this.#emit("undo", [keyword]), "second");
      fill(element, this.checkbox, this.#text, this.#add, dismiss, undo);
    }
    if (hadFocus) this.focus();
  }

  focus() {
    this.element.querySelector("button")?.focus();
  }
}
