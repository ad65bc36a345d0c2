// Joins the state machine to the page and the view, and starts and stops the features.

import { keywordsOf } from "../common/keywords.js";
import { currentPlace } from "../editors/addresses.js";
import { Events } from "./events.js";
import { accounts } from "./features/accounts.js";
import { corrections } from "./features/corrections.js";
import { ideas } from "./features/ideas.js";
import { limits } from "./features/limits.js";
import { outside } from "./features/outside.js";
import { rewrites } from "./features/rewrites.js";
import { rounds } from "./features/rounds.js";
import { saving } from "./features/saving.js";
import { seen } from "./features/seen.js";
import { leaveHandoff, takeHandoff } from "./handoff.js";
import { State } from "./state.js";
import { View } from "./view/view.js";

/** @import { Host, Reply } from "../common/types.js" */
/** @import { Change } from "../editors/contract.js" */
/** @import { Editor } from "../editors/editor.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Preferences } from "./preferences.js" */
/** @import { Session } from "./session.js" */

/** @typedef {(panel: Controller, signal: AbortSignal) => void} PageFeature Runs as long as the page does. */
/** @typedef {Controller & {editor: Editor}} AtField */
/** @typedef {(panel: AtField, session: Session, signal: AbortSignal) => void} SessionFeature Ends with its session. */

/** @type {PageFeature[]} */
const PAGE_FEATURES = [accounts, saving, corrections, limits];
/** @type {SessionFeature[]} */
const SESSION_FEATURES = [ideas, rewrites, outside, seen, rounds];
const PAUSE_MS = 100;

export class Controller {
  events = new Events();
  #signal;
  #sessionFeatures = new AbortController();
  #watching = new AbortController();
  /** @type {Editor | undefined} */
  #editor;

  /** @param {{host: Host, connection: Connection, preferences: Preferences, styles: string, signal: AbortSignal}} parts */
  constructor({ host, connection, preferences, styles, signal }) {
    const { emit } = this.events;
    this.host = host;
    this.connection = connection;
    this.preferences = preferences;
    this.#signal = signal;
    this.view = new View({ styles, emit, openSettings: host.openSettings, signal });
    this.state = new State(
      host,
      { started: () => this.#startSession(), published: (save) => emit("published", save) },
      { place: currentPlace(), account: connection.active?.id, handoff: takeHandoff() },
    );
    connection.follow(
      () => this.state.session?.account,
      () => this.#connected(),
    );
    this.events.on(signal, {
      forceMethod: (method) => this.state.restart({ method }),
      retry: () => connection.check(),
      escape: () => this.editor?.field.input.focus(),
      prefer: (change) => {
        preferences.set(change);
        this.update();
        emit("free");
      },
    });
    this.#listen(signal);
    for (const feature of PAGE_FEATURES) feature(this, signal);
  }

  /** The last editor found. Its field may since have left the page. */
  get editor() {
    return this.#editor;
  }

  /** @param {Editor} editor @param {{corrected?: boolean}} [options] Whether the user has changed what is read. */
  attach(editor, { corrected = false } = {}) {
    const { field } = editor;
    const previous = this.#editor;
    this.#editor = editor;
    editor.recall(this.state.knownKeywords);
    this.detach();
    this.#watching = new AbortController();
    field.watch((change) => this.observe(change), AbortSignal.any([this.#signal, this.#watching.signal]));
    if (corrected) this.state.restart({ keywords: keywordsOf(editor.understand(field.read())) });

    const typedAhead = previous ? undefined : this.host.untouched?.get(field.input);
    if (previous?.field.editing && previous.place === editor.place) {
      // Some pages replace the box on every keystroke, or turn out to make chips of what is typed.
      field.resume();
    } else if (typedAhead !== undefined && field.split) {
      this.observe({ entries: field.split(typedAhead), by: "page" });
      field.resume();
    } else {
      this.observe({ entries: field.read(), by: "page" });
      if (!previous && editor.wantsIdeasAtOnce) this.events.emit("outdated");
    }
  }

  /** The field has gone, or is no longer the ad's. */
  detach() {
    this.#watching.abort();
  }

  /** @param {Change} change */
  observe(change) {
    const editor = this.#editor;
    // What a replaced field holds says nothing about the ad.
    if (!editor || (change.by === "page" && !editor.isIntact)) return;
    this.state.navigate(currentPlace());
    const understood = { ...change, entries: editor.understand(change.entries), id: editor.id };
    const typed = this.state.observe(understood, (keyword) => this.view.ideas.rankOnScreen(keyword));
    this.events.emit("keywords", typed);
    this.update();
  }

  /** @param {Reply<unknown>} [reply] The backend's latest. */
  update(reply) {
    if (reply) this.connection.note(reply);
    const { session, saved } = this.state;
    this.view.set({
      account: this.connection.own,
      trouble: this.connection.trouble,
      code: saved?.code || session?.code || "",
      method: session?.method,
      keywords: session?.keywords.size ?? 0,
      separator: this.editor?.field.separators[0] ?? "",
      matchTypes: Boolean(this.editor?.profile?.match_types),
      keepsFocus: Boolean(this.editor?.control.tags),
      preferences: this.preferences.values,
    });
  }

  #startSession() {
    this.#sessionFeatures.abort();
    this.#sessionFeatures = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#sessionFeatures.signal]);
    const session = /** @type {Session} */ (this.state.session);
    this.view.reset();
    for (const feature of SESSION_FEATURES) feature(/** @type {AtField} */ (this), session, signal);
    this.update();
    void this.connection.check();
  }

  async #connected() {
    if (this.#signal.aborted) return;
    this.state.activate(this.connection.active?.id);
    this.update();
    this.events.emit("connection");
    const { session, saved } = this.state;
    // After a save, it is the user's next step that opens a session.
    if (!session || saved?.code || this.connection.trouble) return;
    const opened = await session.open();
    if (session === this.state.session) this.update(opened.fault && opened);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    let timer = 0;
    for (const type of ["input", "change", "keyup"]) {
      const edited = (/** @type {Event} */ { target }) => {
        if (target === this.view.element) return;
        clearTimeout(timer);
        timer = setTimeout(() => this.events.emit("form"), PAUSE_MS);
      };
      addEventListener(type, edited, { capture: true, signal });
    }
    const leave = () => {
      this.events.emit("leaving");
      leaveHandoff(this.state.handoff());
      this.host.leave?.();
    };
    addEventListener("pagehide", leave, { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && this.state.comeBack(takeHandoff()), { signal });
    signal.addEventListener("abort", () => this.connection.stop());
  }
}
