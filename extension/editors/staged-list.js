// The list into which a staging box moves its keywords. Its markup is not known in advance: it is
// recognised by its name, or by the first keyword that turns up in it.

import { all, ancestors, isShown, one, textOf } from "../common/dom.js";
import { keywordsOf } from "../common/keywords.js";
import { isNegative, LIST, sectionName } from "./labels.js";
import { REMOVE_BUTTON } from "./widgets.js";

const ROW = "li, tr, [role=row], [role=listitem]";
const NAMED_AS_ADDED = /added|selected|chosen|adicionad|selecionad/i;
const NAMED_OTHERWISE = /suggest|recommend|sugest|sugerid|product|produto|\basins?\b/i;

/** @param {Element} row Its first words are the keyword; a bid and a match type may follow. */
function entryOf(row) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement, textContent } = walker.currentNode;
    const inControl = parentElement !== row && row.contains(parentElement?.closest(`${REMOVE_BUTTON}, select`) ?? null);
    if (textContent?.trim() && !inControl) return textContent.trim();
  }
  return "";
}

/** @param {HTMLElement} list */
function rowsOf(list) {
  return (list.matches(LIST) ? all(list, ROW) : [...list.children])
    .filter((row) => one(row, "td") || !one(row, "th, [role=columnheader]"))
    .map((row) => ({ entry: entryOf(row), button: all(row, REMOVE_BUTTON).at(-1) }))
    .filter(({ entry }) => entry);
}

/** @param {ParentNode} scope An editor that stages keywords stages its negatives too. */
export function listedNegatives(scope) {
  const lists = all(scope, LIST).filter((list) => /negativ/i.test(sectionName(list)));
  return lists.flatMap(rowsOf).map(({ entry }) => entry);
}

export class StagedList {
  #box;
  /** @type {HTMLElement | undefined} */
  #container;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
  }

  /**
   * @param {string[]} staged Entries that have just left the box. Wherever they turn up is the list.
   * @param {string[]} listed Those that it last held, by which to find it again after a re-render.
   * @returns {boolean} Whether the list is known.
   */
  locate(staged, listed) {
    if (!this.#container?.isConnected) this.#container = this.#holding(listed) ?? this.#named();
    const present = new Set(keywordsOf(this.rows().map(({ entry }) => entry)));
    if (!keywordsOf(staged).some((keyword) => present.has(keyword)))
      this.#container = this.#holding(staged) ?? this.#container;
    return Boolean(this.#container);
  }

  rows() {
    return this.#container ? rowsOf(this.#container) : [];
  }

  #named() {
    for (const scope of [...ancestors(this.#box), document.body]) {
      const list = all(scope, LIST).find((other) => NAMED_AS_ADDED.test(sectionName(other)) && this.#mayBe(other));
      if (list) return list;
    }
  }

  /** @param {string[]} entries */
  #holding(entries) {
    const keywords = new Set(keywordsOf(entries));
    if (!keywords.size) return;
    for (const leaf of all(document.body, "li, td, span, div, p")) {
      if (leaf.childElementCount > 3 || !keywords.has(keywordsOf([textOf(leaf, "*")])[0])) continue;
      const siblings = leaf.parentElement?.matches(":has(> button)") ? leaf.parentElement : leaf;
      const container = /** @type {HTMLElement} */ (leaf.closest(ROW)?.closest(LIST) ?? siblings.parentElement);
      if (isShown(leaf) && this.#mayBe(container)) return container;
    }
  }

  /** @param {HTMLElement} container */
  #mayBe(container) {
    const name = sectionName(container);
    return !container.contains(this.#box) && !isNegative(name) && !NAMED_OTHERWISE.test(name);
  }
}
