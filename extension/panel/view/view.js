// The <keykin-panel> element. It draws what it is given and passes on what the user does.

import { fill, h } from "../../common/dom.js";
import { language, t } from "../../common/i18n.js";
import { icon } from "../../common/icons.js";
import { Aim } from "./aim.js";
import { addStyles, button, iconButton, ignoreStrayClicks, redrawer, select } from "./controls.js";
import { describeForecast } from "./figures.js";
import { Ideas } from "./ideas.js";
import { askingNotice, emptyNotice, idleNotice, skeleton, troubleNotice } from "./notices.js";

/** @import { Child } from "../../common/dom.js" */
/** @import { Account, Fault, Round } from "../../common/types.js" */
/** @import { Emit } from "../events.js" */
/** @import { Values } from "../preferences.js" */

/**
 * @typedef {object} Shown
 * @property {"found" | "unsure" | "none"} field
 * @property {Account} [account]
 * @property {{fault: Fault, detail?: string}} [trouble]
 * @property {boolean} [loading]
 * @property {boolean} [lookingUp] A rewrite may be about to come.
 * @property {boolean} [pending] Outside ideas may be about to come.
 * @property {boolean} [waiting] A newer list is due, and waits for the user to look away.
 * @property {string | null} [whyEmpty] Null where a rewrite has been the answer.
 * @property {boolean} [unsaved]
 * @property {boolean} [formOpen]
 * @property {string} code
 * @property {string} [method]
 * @property {number} keywords How many the ad has.
 * @property {string} separator
 * @property {boolean} [matchTypes]
 * @property {boolean} [keepsFocus] A tag widget drops or commits a half-typed tag when it loses the focus.
 * @property {Values} preferences
 */

/** A message that is younger than this outlasts a new list, so that its Undo can still be used. */
const FRESH_MS = 2000;

export class View {
  #emit;
  #openSettings;
  #aim;
  /** @type {Shown} */
  #shown = { field: "none", code: "", keywords: 0, separator: "", preferences: {} };
  /** @type {Round | undefined} */
  #round;
  /** The features' notices, by name. @type {Map<string, {element: HTMLElement, needsNoField: boolean}>} */
  #pinned = new Map();
  #collapsed = false;
  #saidAt = 0;
  #selected = 0;
  #redraw = {
    account: redrawer(),
    notice: redrawer(),
    trouble: redrawer(),
    rewrites: redrawer(),
    outside: redrawer(),
    forecast: redrawer(),
  };
  onPinned = () => {};

  #account = h("div", { class: "who" });
  #pins = h("div", { class: "pins", "aria-live": "polite" });
  #notice = h("div");
  #rewrites = h("div", { "aria-live": "polite" });
  #outside = h("div", { "aria-live": "polite" });
  #forecast = h("details", { class: "forecast", "aria-live": "polite" });
  #trouble = h("div", { role: "alert" });
  #message = h("div", { class: "message", role: "status" });
  #announcer = h("div", { class: "unseen", role: "status" });
  #code = h("span", { class: "code", title: t("codeHint") });
  #more = h(
    "button",
    { type: "button", class: "button", click: () => this.#emit("more") },
    icon("spark"),
    t("moreIdeas"),
  );
  #addSelected = button("", () => this.#acceptSelection(), "primary");
  #toggle = iconButton("chevron", t("collapse"), () => this.#emit("prefer", { collapsed: !this.#collapsed }));
  #saved = button(t("iSaved"), () => this.#emit("saved"), "quiet");
  #form = iconButton("target", t("formTitle"), () => this.#emit("showForm"));
  #footer = h(
    "div",
    { class: "footer" },
    h("div", { class: "actions" }, this.#more, this.#addSelected, this.#message),
    h("div", { class: "small-print" }, this.#saved, this.#code, this.#form),
    this.#forecast,
  );

  /** @param {{styles: string, emit: Emit, openSettings?: () => void, signal: AbortSignal}} parts */
  constructor({ styles, emit, openSettings, signal }) {
    this.#emit = emit;
    this.#openSettings = openSettings;
    this.ideas = new Ideas(
      emit,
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
      this.#outside,
      this.#trouble,
      this.#footer,
    );
    this.frame = h(
      "section",
      { class: "panel", lang: language, "aria-label": t("regionName") },
      h("div", { class: "header" }, brand, this.#account, this.#toggle),
      this.#pins,
      this.body,
      this.#announcer,
    );
    this.element = document.createElement("keykin-panel");
    const root = this.element.attachShadow({ mode: "open" });
    root.append(this.frame);
    addStyles(root, styles);
    this.#aim = new Aim(this.ideas.list, () => emit("free"), signal);
    this.#showSelection();

    ignoreStrayClicks(this.frame);
    this.frame.addEventListener("keydown", ({ key }) => key === "Escape" && emit("escape"));
    this.frame.addEventListener("mousedown", (event) => {
      if (this.#shown.keepsFocus && !(/** @type {Element} */ (event.target).closest("select, [type=search]")))
        event.preventDefault();
    });
    // The editor's own shortcuts and "unsaved changes" guards must not hear the panel.
    for (const type of ["keydown", "keypress", "keyup", "input", "click"]) {
      root.addEventListener(type, (event) => event.stopPropagation());
    }
  }

  /** Whether a new list would move something from under the user, or be logged as shown where nobody can see it. */
  get isInUse() {
    return this.#aim.busy || this.#collapsed;
  }

  get hasField() {
    return this.#shown.field === "found";
  }

  get isPointing() {
    return Boolean(this.#pins.querySelector(".pointing"));
  }

  get showsWithoutField() {
    return [...this.#pinned.values()].some(({ needsNoField }) => needsNoField);
  }

  reset() {
    this.#round = undefined;
    this.ideas.show();
    this.showRewrites([], () => h("div"));
    this.say("");
    fill(this.#announcer);
    this.set({ loading: false, lookingUp: false, waiting: false, whyEmpty: undefined });
  }

  /** @param {Round} round */
  showRound(round) {
    this.#round = round;
    this.ideas.show(round);
    if (performance.now() - this.#saidAt > FRESH_MS) this.say("");
    const count = round.suggestions.length;
    fill(this.#announcer, count ? t("announceRound", round.iteration, count) : !round.pending && t("emptyTitle"));
    this.set({ whyEmpty: round.reason ?? "" });
  }

  /** @template Rewrite @param {Rewrite[]} rewrites @param {(rewrite: Rewrite) => HTMLElement} draw */
  showRewrites(rewrites, draw) {
    this.#redraw.rewrites(rewrites, () => {
      if (this.#rewrites.matches(":focus-within")) this.#more.focus();
      fill(this.#rewrites, ...rewrites.map(draw));
      this.set({});
    });
  }

  /** Below the list, so that no row moves. @param {{pending: boolean}} state @param {() => Child[]} draw */
  showOutside(state, draw) {
    this.#redraw.outside(state, () => {
      if (this.#outside.matches(":focus-within")) this.#more.focus({ preventScroll: true });
      fill(this.#outside, ...draw());
      this.set({ pending: state.pending });
    });
  }

  /**
   * Puts a feature's notice or card above the list, in place of its last one.
   * @param {string} name @param {HTMLElement} [element] With none, the last one is taken down.
   * @param {{needsNoField?: boolean}} [options] Whether it shows even where no keyword field is known.
   */
  pin(name, element, { needsNoField = false } = {}) {
    const old = this.#pinned.get(name)?.element;
    const hadFocus = old?.matches(":focus-within");
    if (element) this.#pinned.set(name, { element, needsNoField });
    else this.#pinned.delete(name);
    if (old) old.replaceWith(element ?? "");
    else if (element) this.#pins.prepend(element);
    if (hadFocus) (element?.querySelector("button") ?? this.#more).focus({ preventScroll: true });
    this.set({});
    this.onPinned();
  }

  /** @param {string} message @param {{problem?: boolean, undoes?: string[]}} [options] */
  say(message, { problem = false, undoes = [] } = {}) {
    if (this.#message.matches(":focus-within")) this.#more.focus();
    const undo = undoes.length > 0 && button(t("undo"), () => this.#emit("undo", undoes), "quiet");
    this.#saidAt = performance.now();
    this.#message.classList.toggle("problem", problem);
    fill(this.#message, message && h("span", { title: message }, message), undo);
  }

  /** @param {Partial<Shown>} change */
  set(change) {
    const shown = Object.assign(this.#shown, change);
    const { loading = false, preferences, field } = shown;
    const trouble = this.hasField ? shown.trouble : undefined;
    this.#collapsed = Boolean(preferences.collapsed) && this.hasField;
    this.element.toggleAttribute("floating", field === "none" && this.#pinned.has("pointing"));
    this.body.hidden = this.#collapsed || field === "none";
    this.#toggle.hidden = this.#footer.hidden = this.#rewrites.hidden = this.#outside.hidden = !this.hasField;
    this.#toggle.setAttribute("aria-expanded", String(!this.#collapsed));
    this.#toggle.ariaLabel = this.#toggle.title = t(this.#collapsed ? "expand" : "collapse");
    for (const { element, needsNoField } of this.#pinned.values()) element.hidden = !needsNoField && !this.hasField;
    this.frame.classList.toggle("loading", loading);
    this.frame.classList.toggle("waiting", Boolean(shown.waiting));
    this.frame.dataset.connection = trouble?.fault ?? "connected";
    this.ideas.element.hidden = !(this.ideas.hasRound && this.hasField);
    this.ideas.list.setAttribute("aria-busy", String(loading));
    this.ideas.match.hidden = !shown.matchTypes;
    this.ideas.match.value = preferences.match ?? "broad";
    this.#more.hidden = !shown.account;
    this.#saved.hidden = !shown.unsaved || !shown.account;
    this.#form.setAttribute("aria-expanded", String(Boolean(shown.formOpen)));
    if (this.#code.textContent !== shown.code) this.#code.textContent = shown.code;

    const remedies = { openSettings: this.#openSettings, retry: () => this.#emit("retry") };
    this.#redraw.account([shown.account, shown.method], () => this.#drawAccount(shown));
    this.#redraw.trouble(trouble, () => fill(this.#trouble, trouble && troubleNotice(trouble, remedies)));
    const notice = this.#inPlaceOfList(shown);
    this.#redraw.notice([notice, shown.whyEmpty, shown.keywords > 0, shown.separator], () => {
      fill(
        this.#notice,
        notice === "asking" && askingNotice(() => this.#emit("point", "field")),
        notice === "loading" && skeleton(),
        notice === "empty" && emptyNotice(shown.whyEmpty ?? ""),
        notice === "idle" && idleNotice(shown),
      );
    });
  }

  /** @param {Shown} shown */
  #inPlaceOfList({ field, loading, lookingUp, pending, trouble, whyEmpty }) {
    if (field === "unsure") return this.#pinned.has("pointing") ? "" : "asking";
    if (this.ideas.hasRound) return "";
    if (loading) return "loading";
    if (trouble || this.#rewrites.hasChildNodes()) return "";
    if (lookingUp || pending) return "loading";
    return this.#round && whyEmpty !== null ? "empty" : "idle";
  }

  /** @param {Shown} shown */
  #drawAccount({ account, method }) {
    const openSettings = this.#openSettings;
    const methods = account?.identity?.methods;
    const options = ["", ...(methods ?? [])].map(
      (name) => /** @type {[string, string]} */ ([name, name || t("anyMethod")]),
    );
    const chooser = select(t("method"), options, (name) => this.#emit("forceMethod", name || undefined));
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
    this.#showForecast();
    // A list that has waited for the ticks to go may come now.
    if (this.#selected && !count) setTimeout(() => this.#emit("free"));
    this.#selected = count;
  }

  #showForecast() {
    const forecast = describeForecast(this.ideas.selection);
    this.#forecast.hidden = !forecast;
    this.#redraw.forecast(forecast ?? null, () =>
      fill(
        this.#forecast,
        forecast && h("summary", {}, h("strong", {}, forecast.summary), h("div", {}, forecast.coverage)),
        forecast && h("p", {}, forecast.method),
      ),
    );
  }

  #acceptSelection() {
    this.#emit(
      "accept",
      this.ideas.selection.toSorted((one, other) => one.rank - other.rank),
    );
  }
}
