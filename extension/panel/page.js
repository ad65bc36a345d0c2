// Follows one page: finds the keyword field, keeps the panel beside it, and looks again whenever the page may have changed.

import { focused, isShown } from "../common/dom.js";
import { currentPlace } from "../editors/addresses.js";
import { Editor } from "../editors/editor.js";
import { locate } from "../editors/locate.js";
import { place, takeAway } from "./placement.js";

/** @import { Profile } from "../editors/contract.js" */
/** @import { Controller } from "./controller.js" */

const THROTTLE_MS = 100;
/** An app can set a field's value, or its own address, without touching the document. */
const POLL_MS = 500;
const WATCHED = { subtree: true, childList: true, attributeFilter: ["class", "style", "hidden", "open", "disabled"] };

export class Page {
  #panel;
  #profiles;
  #signal;
  /** The document, and the shadow roots that the user has been in. @type {Set<ParentNode>} */
  #scopes = new Set([document]);
  #observer = new MutationObserver(() => this.#mutated());
  #timer = 0;
  #lastRepair = 0;

  /** @param {Controller} panel @param {Profile[]} profiles @param {AbortSignal} signal */
  constructor(panel, profiles, signal) {
    this.#panel = panel;
    this.#profiles = profiles;
    this.#signal = signal;
    this.#observer.observe(document, WATCHED);
    const poll = setInterval(() => (panel.editor || panel.state.draft) && !document.hidden && this.look(), POLL_MS);
    addEventListener("focusin", () => this.#entered(), { capture: true, signal });
    addEventListener("popstate", () => this.#lookSoon(), { signal });
    for (const type of ["keydown", "keyup", "beforeinput"])
      addEventListener(type, () => this.#typing(), { capture: true, signal });
    panel.events.on(signal, {
      leaving: () => this.look(),
      written: () => this.look(),
      corrected: () => this.look({ corrected: true }),
    });
    panel.view.onPinned = () => this.#lookSoon();
    signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      clearInterval(poll);
      takeAway(panel.view.element);
    });
    this.#noteScope();
  }

  /** @param {{corrected?: boolean}} [options] */
  look({ corrected = false } = {}) {
    if (this.#signal.aborted) return;
    const { state, view, events, preferences, editor: current } = this.#panel;
    state.navigate(currentPlace());
    const stays = view.hasField && current?.isCurrent && !corrected;
    const finding = stays ? undefined : locate([...this.#scopes], this.#profiles, preferences.forms);
    if (finding && !finding.unsure) {
      const editor = new Editor(finding);
      const rereads =
        editor.control.root !== current?.control.root || editor.choices.separator !== current.choices.separator;
      this.#panel.attach(editor, { corrected: corrected && rereads });
    }

    const { editor } = this.#panel;
    const atField = editor && (stays || (finding && !finding.unsure)) && isShown(editor.field.element);
    if (atField) editor.field.sync();
    else this.#panel.detach();
    view.set({ field: atField ? "found" : finding?.unsure ? "unsure" : "none" });
    events.emit("looked");
    view.element.hidden = !atField && !finding?.unsure && !view.showsWithoutField;
    if (atField) place(view.element, editor.field.element, editor.control.parts);
    else if (finding?.unsure) place(view.element, finding.control.root, finding.control.parts);
    else if (view.showsWithoutField) place(view.element);

    // What the panel itself has just changed needs no second look.
    this.#observer.takeRecords();
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  #lookSoon() {
    this.#timer ||= setTimeout(() => this.look(), THROTTLE_MS);
  }

  #mutated() {
    const { editor, view } = this.#panel;
    const broken = editor && !view.element.hidden && !(editor.field.element.isConnected && view.element.isConnected);
    // A page that throws the panel out each time must not lock the tab up.
    if (!broken || performance.now() - this.#lastRepair <= 1) return this.#lookSoon();
    this.look();
    this.#lastRepair = performance.now();
  }

  /** A key must not reach a field that has just turned out to make chips, or to serve another page of the app. */
  #typing() {
    const { editor, view } = this.#panel;
    if (view.hasField && (this.#timer || editor?.place !== currentPlace()) && !editor?.isCurrent) this.look();
  }

  #entered() {
    this.#noteScope();
    // The user must not get ahead of the throttle and type into a field that nobody watches.
    if (this.#timer || !this.#panel.editor) this.look();
  }

  #noteScope() {
    const scope = focused()?.getRootNode();
    if (!(scope instanceof ShadowRoot) || scope.host.matches("keykin-panel") || this.#scopes.has(scope)) return;
    this.#scopes.add(scope);
    this.#observer.observe(scope, WATCHED);
  }
}
