// The <keykin-panel> element. It draws what it is given and passes on what the user does.

import { fill, h } from "../../common/dom.js";
import { language, t } from "../../common/i18n.js";
import { icon } from "../../common/icons.js";
import { button, iconButton, redrawer, select } from "./controls.js";
import { Ideas } from "./ideas.js";
import { choosingNotice, emptyNotice, idleNotice, rewriteNotice, skeleton, troubleNotice } from "./notices.js";

/** @import { Account, Fault, Rewrite, Round, Suggestion } from "../../common/types.js" */
/** @import { Values } from "../preferences.js" */

/**
 * @typedef {object} Actions
 * @property {() => unknown} more
 * @property {(suggestions: Suggestion[]) => unknown} accept
 * @property {(keywords: string[]) => unknown} undo
 * @property {(suggestion: Suggestion, dismissed: boolean) => unknown} dismiss
 * @property {(keyword: string) => unknown} acceptRewrite
 * @property {(keyword: string) => unknown} closeRewrite
 * @property {(method: string | undefined) => unknown} forceMethod
 * @property {(change: Values) => unknown} prefer
 * @property {() => unknown} retry
 * @property {() => unknown} point
 * @property {() => unknown} leave Returns the focus to the field.
 * @property {() => boolean} keepsFocus A tag widget drops or commits a half-typed tag when it loses the focus.
 * @property {() => unknown} [openSettings]
 */

/**
 * @typedef {object} State
 * @property {Account} [account]
 * @property {{fault: Fault, detail?: string}} [trouble]
 * @property {"asking" | "pointing"} [choosing]
 * @property {boolean} loading
 * @property {boolean} lookingUp A rewrite may be about to come.
 * @property {boolean} waiting
 * @property {string} code
 * @property {string} [method]
 * @property {number} keywords How many the ad has.
 * @property {string} separators
 * @property {boolean} matchTypes
 * @property {boolean} guessed The field was not named by a profile.
 * @property {Values} preferences
 */

export class View {
  #actions;
  /** @type {Round | undefined} */
  #round;
  /** Whether a rewrite has stood beside this round. */
  #rewritten = false;
  #collapsed = false;
  #redraw = { account: redrawer(), notice: redrawer(), trouble: redrawer(), rewrites: redrawer() };

  #account = h("div", { class: "who" });
  #notice = h("div");
  #rewrites = h("div", { "aria-live": "polite" });
  #trouble = h("div", { role: "alert" });
  #message = h("div", { class: "message", role: "status" });
  #announcer = h("div", { class: "unseen", role: "status" });
  #code = h("span", { class: "code", title: t("codeHint") });
  #more = h(
    "button",
    { type: "button", class: "button", click: () => this.#actions.more() },
    icon("spark"),
    t("moreIdeas"),
  );
  #addSelected = button("", () => this.#acceptSelection(), "primary");
  #toggle = iconButton("chevron", t("collapse"), () => this.#actions.prefer({ collapsed: !this.#collapsed }));
  #repoint = iconButton("target", t("otherField"), () => this.#actions.point());
  #footer = h("div", { class: "footer" }, this.#more, this.#addSelected, this.#message, this.#code, this.#repoint);

  /** @param {string} styles @param {Actions} actions */
  constructor(styles, actions) {
    this.#actions = actions;
    this.ideas = new Ideas(
      actions,
      () => this.#showSelection(),
      (message) => this.say(message),
    );
    const brand = h("div", { class: "brand" }, h("span", { class: "mark" }, icon("logo")), h("strong", {}, t("title")));
    this.body = h(
      "div",
      { class: "body" },
      this.#notice,
      this.ideas.element,
      this.#rewrites,
      this.#trouble,
      this.#footer,
    );
    this.frame = h(
      "section",
      { class: "panel", lang: language, "aria-label": t("regionName") },
      h("div", { class: "header" }, brand, this.#account, this.#toggle),
      this.body,
      this.#announcer,
    );
    this.element = document.createElement("keykin-panel");
    const root = this.element.attachShadow({ mode: "open" });
    root.append(this.frame);
    addStyles(root, styles);
    this.#showSelection();

    this.frame.addEventListener("keydown", ({ key }) => key === "Escape" && actions.leave());
    this.frame.addEventListener("mousedown", (event) => {
      if (actions.keepsFocus() && !(/** @type {Element} */ (event.target).closest("select, [type=search]")))
        event.preventDefault();
    });
    // The editor's own shortcuts and "unsaved changes" guards must not hear the panel.
    for (const type of ["keydown", "keypress", "keyup", "input", "click"]) {
      root.addEventListener(type, (event) => event.stopPropagation());
    }
  }

  reset() {
    this.#round = undefined;
    this.ideas.show();
    this.showRewrites([]);
    this.say("");
  }

  /** @param {Round} round */
  showRound(round) {
    this.#round = round;
    this.#rewritten = false;
    this.ideas.show(round);
    this.say("");
    const count = round.suggestions.length;
    fill(this.#announcer, count ? t("announceRound", round.iteration, count) : (round.reason ?? t("emptyTitle")));
  }

  /** @param {Rewrite[]} rewrites */
  showRewrites(rewrites) {
    this.#rewritten ||= rewrites.length > 0;
    this.#redraw.rewrites(rewrites, () => {
      if (this.#rewrites.matches(":focus-within")) this.#more.focus();
      fill(this.#rewrites, ...rewrites.map((rewrite) => rewriteNotice(rewrite, this.#actions)));
    });
  }

  /** @param {string} message @param {{problem?: boolean, undoes?: string[]}} [options] */
  say(message, { problem = false, undoes = [] } = {}) {
    if (this.#message.matches(":focus-within")) this.#more.focus();
    const undo = undoes.length > 0 && button(t("undo"), () => this.#actions.undo(undoes), "quiet");
    this.#message.classList.toggle("problem", problem);
    fill(this.#message, message && h("span", { title: message }, message), undo);
  }

  /** @param {State} state */
  update(state) {
    const { trouble, choosing, loading, preferences } = state;
    const listed = this.ideas.hasRound && !choosing;
    this.#collapsed = Boolean(preferences.collapsed) && !choosing;
    this.body.hidden = this.#collapsed;
    this.#toggle.setAttribute("aria-expanded", String(!this.#collapsed));
    this.#toggle.ariaLabel = this.#toggle.title = t(this.#collapsed ? "expand" : "collapse");
    this.frame.classList.toggle("loading", loading);
    this.frame.classList.toggle("waiting", state.waiting);
    this.frame.dataset.connection = trouble?.fault ?? "connected";
    this.ideas.element.hidden = !listed;
    this.ideas.list.setAttribute("aria-busy", String(loading));
    this.ideas.match.hidden = !state.matchTypes;
    this.ideas.match.value = preferences.match ?? "broad";
    this.#more.hidden = Boolean(choosing) || !state.account;
    this.#repoint.hidden = !state.guessed || Boolean(choosing);
    this.#code.textContent = state.code;

    this.#redraw.account([state.account, state.method], () => this.#drawAccount(state));
    this.#redraw.trouble(trouble, () => fill(this.#trouble, trouble && troubleNotice(trouble, this.#actions)));
    const notice = choosing ?? (listed ? "" : this.#inPlaceOfList(state));
    this.#redraw.notice([notice, this.#round?.reason, state.keywords > 0, state.separators], () => {
      fill(
        this.#notice,
        choosing && choosingNotice(choosing, this.#actions),
        notice === "loading" && skeleton(),
        notice === "empty" && emptyNotice(this.#round?.reason ?? ""),
        notice === "idle" && idleNotice(state),
      );
    });
  }

  /** An empty round's advice, such as to check the spelling, would contradict a rewrite. @param {State} state */
  #inPlaceOfList({ loading, lookingUp, trouble }) {
    if (loading) return "loading";
    if (trouble || this.#rewrites.hasChildNodes()) return "";
    if (lookingUp) return "loading";
    return this.#round && !this.#rewritten ? "empty" : "idle";
  }

  /** @param {State} state */
  #drawAccount({ account, method }) {
    const { openSettings, forceMethod } = this.#actions;
    const methods = account?.identity?.methods;
    const options = ["", ...(methods ?? [])].map(
      (name) => /** @type {[string, string]} */ ([name, name || t("anyMethod")]),
    );
    const chooser = select(t("method"), options, (name) => forceMethod(name || undefined));
    chooser.value = method ?? "";
    const name = account?.name;
    const title = t(openSettings ? "switchAccount" : "account", name ?? "");
    const chip = openSettings
      ? h(
          "button",
          { type: "button", class: "account", title, "aria-label": title, click: openSettings },
          h("span", {}, name),
        )
      : h("span", { class: "account", title }, h("span", {}, name));
    const hadFocus = this.#account.matches(":focus-within");
    fill(
      this.#account,
      methods && h("span", { class: "badge test", title: t("testHint") }, t("test")),
      methods && chooser,
      name && chip,
    );
    if (hadFocus) chooser.focus();
  }

  #showSelection() {
    const count = this.ideas.selection.length;
    if (!count && this.#addSelected.matches(":focus")) this.#more.focus();
    this.#addSelected.hidden = !count;
    this.#addSelected.textContent = t("addSelected", count);
    this.#more.classList.toggle("primary", !count);
    this.#footer.classList.toggle("selecting", count > 0);
  }

  #acceptSelection() {
    this.#actions.accept(this.ideas.selection.toSorted((one, other) => one.rank - other.rank));
  }
}

/** @param {ShadowRoot} root @param {string} styles */
function addStyles(root, styles) {
  try {
    // Unlike a <style> element, this is not subject to the page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
  } catch {
    // Older Firefox keeps adopted sheets from content scripts, but exempts their <style> elements.
    root.append(h("style", {}, styles));
  }
}
