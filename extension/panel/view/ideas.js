// The list of one round, with its filter, order, selection and "Show more".

import { all, fill, h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { icon } from "../../common/icons.js";
import { fold } from "../../common/keywords.js";
import { button, iconButton, select } from "./controls.js";
import { origins, sortsFor } from "./figures.js";
import { Row } from "./row.js";

/** @import { Round, Suggestion } from "../../common/types.js" */
/** @import { RowState } from "./row.js" */
/** @import { Emit } from "../events.js" */

const PAGE = 20;
/** With more rows than this the list has a fixed height, so that filtering does not move the page. */
const SHORT = 6;
/** How much of a row must be on screen for it to count as seen. */
const SEEN_SHARE = 0.5;

/** @param {string} text Someone who filters by "cafe" means "café" too. */
const plain = (text) => fold(text).normalize("NFD").replace(/\p{M}/gu, "");

export class Ideas {
  #emit;
  #onSelection;
  /** @type {Round | undefined} */
  #round;
  /** Every row built for this round, so that a tick survives filtering. @type {Map<Suggestion, Row>} */
  #built = new Map();
  /** @type {Row[]} */
  #rows = [];
  /** The one row that Tab stops at; arrow keys reach the others. @type {Row | undefined} */
  #current;
  #limit = PAGE;
  #sense = "";
  /** @type {Map<string, HTMLElement>} */
  #chips = new Map();
  #onScreen = new IntersectionObserver((entries) => this.#noteSeen(entries), { threshold: SEEN_SHARE });
  /** @type {(keyword: string) => RowState} */
  #stateOf = () => "open";

  #filter = h("input", {
    type: "search",
    "aria-label": t("filter"),
    placeholder: t("filter"),
    input: () => this.#draw(),
  });
  #all = h("input", {
    type: "checkbox",
    "aria-label": t("selectAll"),
    title: t("selectAll"),
    change: () => this.#selectAll(),
  });
  /** Another order is another round, so that each row's rank is its place on screen. */
  #sort = select(t("sort"), [], (sort) => this.#emit("more", { sort: sort || undefined }));
  #about = h("div", { class: "about" });
  #items = h("ol", {
    "aria-label": t("listName"),
    keydown: (event) => this.#move(event),
    focusin: (event) => this.#enter(event),
  });
  #more = button(t("showMore"), () => this.#showMore(), "quiet show-more");
  #none = h("p", { class: "none" }, t("noMatch"));
  list = h("div", { class: "list", tabindex: -1 }, this.#items, this.#none, this.#more);

  /** @param {Emit} emit @param {() => void} onSelection @param {(message: string) => void} say */
  constructor(emit, onSelection, say) {
    this.#emit = emit;
    this.#onSelection = onSelection;
    const matchTypes = ["broad", "phrase", "exact"].map((match) => /** @type {[string, string]} */ ([match, t(match)]));
    this.match = select(t("matchType"), matchTypes, (match) => emit("prefer", { match }));
    this.#sort.className = "sort";
    const copy = iconButton("copy", t("copy"), () => say(this.#copy()));
    const tools = h(
      "div",
      { class: "tools" },
      this.#all,
      h("div", { class: "filter" }, icon("search"), this.#filter),
      this.#sort,
      this.match,
      copy,
    );
    this.element = h("div", { class: "ideas", hidden: true }, tools, this.#about, this.list);
  }

  get hasRound() {
    return Boolean(this.#round?.suggestions.length);
  }

  get selection() {
    return [...this.#built.values()].filter((row) => row.isSelected).map((row) => row.suggestion);
  }

  /** @param {string} keyword */
  rankOnScreen(keyword) {
    const row = this.#rows.find(({ suggestion, isGreyed }) => suggestion.keyword === keyword && !isGreyed);
    return this.list.checkVisibility() ? row?.suggestion.rank : undefined;
  }

  /** @param {Round} [round] */
  show(round) {
    const hadFocus = this.list.matches(":focus-within");
    [this.#round, this.#limit, this.#sense, this.#filter.value] = [round, PAGE, "", ""];
    this.#built.clear();
    this.#stateOf = () => "open";
    this.list.classList.toggle("long", (round?.suggestions.length ?? 0) > SHORT);
    this.#drawSorts();
    this.#drawAbout();
    this.#draw();
    this.list.scrollTop = 0;
    if (hadFocus) this.#current?.focus();
  }

  /** @param {(keyword: string) => RowState} [stateOf] */
  mark(stateOf = this.#stateOf) {
    this.#stateOf = stateOf;
    if (this.#dropSpentSenses()) return this.#draw();
    for (const row of this.#built.values()) row.mark(stateOf(row.suggestion.keyword));
    this.#rove();
    this.#selected();
  }

  #draw() {
    const words = plain(this.#filter.value).split(" ").filter(Boolean);
    const matching = (this.#round?.suggestions ?? []).filter(
      ({ keyword, sense }) =>
        (!this.#sense || sense === this.#sense) && words.every((word) => plain(keyword).includes(word)),
    );
    const rows = matching.slice(0, this.#limit).map((suggestion) => this.#rowFor(suggestion));
    if (rows.length !== this.#rows.length || rows.some((row, index) => row !== this.#rows[index])) {
      fill(this.#items, ...rows.flatMap((row, index) => [this.#heading(row, rows[index - 1]), row.element]));
    }
    this.#rows = rows;
    this.#onScreen.takeRecords();
    this.#onScreen.disconnect();
    // A row that the filter or a sense brings up says nothing about those ranked above it.
    if (!words.length && !this.#sense) for (const { element } of rows) this.#onScreen.observe(element);
    this.#none.hidden = rows.length > 0;
    this.#more.hidden = matching.length <= this.#limit;
    this.mark();
  }

  /** Ideas with no theme come last. @param {Row} row @param {Row} [above] */
  #heading({ suggestion: { theme } }, above) {
    const isFirst = this.#round?.sort === "theme" && theme !== above?.suggestion.theme;
    return isFirst && h("li", { class: "theme", dir: "auto" }, theme ?? t("noTheme"));
  }

  /** @param {Suggestion} suggestion */
  #rowFor(suggestion) {
    const row = this.#built.get(suggestion) ?? new Row(suggestion, this.#emit, () => this.#selected());
    this.#built.set(suggestion, row);
    return row;
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #noteSeen(entries) {
    const visible = new Set(
      entries.filter((entry) => entry.intersectionRatio >= SEEN_SHARE).map(({ target }) => target),
    );
    const furthest = this.#rows.findLast(({ element }) => visible.has(element));
    if (furthest) this.#emit("seen", furthest.suggestion);
  }

  /** Hides each sense whose ideas are all blocked, and says whether the chosen one was among them. */
  #dropSpentSenses() {
    if (this.#chips.size < 3) return false;
    const suggestions = this.#round?.suggestions ?? [];
    for (const [sense, chip] of this.#chips) {
      const ideas = suggestions.filter((suggestion) => suggestion.sense === sense);
      chip.hidden = Boolean(sense) && ideas.every(({ keyword }) => this.#stateOf(keyword) === "blocked");
    }
    if (!this.#chips.get(this.#sense)?.hidden) return false;
    this.#choose("");
    return true;
  }

  /** @param {string} chosen */
  #choose(chosen) {
    this.#sense = chosen;
    for (const [sense, chip] of this.#chips) chip.setAttribute("aria-pressed", String(sense === chosen));
  }

  #drawSorts() {
    const { suggestions = [], sort = "" } = this.#round ?? {};
    const sorts = sortsFor(suggestions);
    fill(this.#sort, ...["", ...sorts].map((value) => h("option", { value }, t(`sort_${value || "best"}`))));
    this.#sort.value = sorts.includes(sort) ? sort : "";
    this.#sort.hidden = !sorts.length;
  }

  /** What the backend took the keywords to mean, where the figures come from, and a choice of senses where there are several. */
  #drawAbout() {
    const { suggestions = [], understood = [] } = this.#round ?? {};
    const senses = [...new Set(suggestions.flatMap(({ sense }) => sense || []))];
    const chipFor = (/** @type {string} */ sense) => {
      const click = () => {
        if (sense && sense !== this.#sense) this.#emit("sense", sense);
        this.#choose(sense);
        this.#draw();
      };
      return h("button", { type: "button", class: "chip", click }, sense || t("allSenses"));
    };
    this.#chips = new Map(["", ...senses].map((sense) => [sense, chipFor(sense)]));
    this.#choose("");
    const meanings = understood.slice(-2).map(({ keyword, meaning }) => t("understood", keyword, meaning));
    const sources = origins(suggestions).join(" · ");
    fill(
      this.#about,
      sources && h("p", { class: "origins" }, sources),
      meanings.length > 0 && h("p", { class: "understood" }, meanings.join(" ")),
      senses.length > 1 &&
        h("div", { class: "chips", role: "group", "aria-label": t("senses") }, ...this.#chips.values()),
    );
  }

  #showMore() {
    const shown = this.#rows.length;
    this.#limit += PAGE;
    this.#draw();
    this.#rows[shown]?.focus();
  }

  #selectAll() {
    for (const row of this.#rows) row.checkbox.checked = this.#all.checked && row.state === "open";
    this.#selected();
  }

  #selected() {
    const open = this.#rows.filter(({ state }) => state === "open");
    const ticked = open.filter((row) => row.isSelected).length;
    this.#all.checked = ticked > 0 && ticked === open.length;
    this.#all.indeterminate = ticked > 0 && ticked < open.length;
    // The new round would take the ticks away.
    this.#sort.disabled = this.selection.length > 0;
    this.#sort.title = t(this.#sort.disabled ? "sortLocked" : "sort");
    this.#onSelection();
  }

  /** Copies the ticked suggestions, or else those on screen, and gives the words that say so. */
  #copy() {
    const { selection } = this;
    const shown = this.#rows.filter(({ isGreyed }) => !isGreyed).map((row) => row.suggestion);
    // A spreadsheet would run a line that starts like a formula.
    const lines = (selection.length ? selection : shown).map(({ keyword }) => keyword.replace(/^[=+@-]/, "'$&"));
    /** @param {ClipboardEvent} event */
    const supply = (event) => {
      event.clipboardData?.setData("text/plain", lines.join("\n"));
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    // `navigator.clipboard` is missing on plain-HTTP pages and barred in most frames.
    addEventListener("copy", supply, true);
    const copied = document.execCommand("copy");
    removeEventListener("copy", supply, true);
    return copied ? t("copied", lines.length) : t("notCopied");
  }

  /** @param {FocusEvent} event */
  #enter({ target }) {
    this.#current = this.#rows.find(({ element }) => element.contains(/** @type {Node} */ (target)));
    this.#rove();
  }

  #rove() {
    if (!this.#current || !this.#rows.includes(this.#current)) this.#current = this.#rows[0];
    for (const row of this.#rows) {
      for (const control of all(row.element, "button, input")) control.tabIndex = row === this.#current ? 0 : -1;
    }
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    if (!this.#current) return;
    const index = this.#rows.indexOf(this.#current);
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: this.#rows.length - 1 }[event.key];
    if (event.key === "Delete" && this.#current.state === "open") this.#emit("dismiss", this.#current.suggestion, true);
    if (next === undefined) return;
    event.preventDefault();
    const row = this.#rows[next];
    if (event.target === this.#current.checkbox && row?.state === "open") row.checkbox.focus();
    else row?.focus();
  }
}
