// The panel beside one keyword field, through however many ads and re-renders the page goes.

import { keywordsOf } from "../common/keywords.js";
import { Assistant } from "./assistant.js";
import { Attention } from "./attention.js";
import { Session } from "./session.js";
import { View } from "./view/view.js";

/** @import { Host, Reply } from "../common/types.js" */
/** @import { Editor } from "../editors/editor.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Preferences } from "./preferences.js" */

export class Panel {
  #host;
  #connection;
  #preferences;
  #attention;
  /** The code of the session that a save has just ended. It stands until the next session opens. */
  #savedCode = "";
  /** @type {Editor | undefined} */
  editor;
  /** @type {Assistant | undefined} */
  assistant;
  /** Set while the field is in doubt: whether the user is pointing at it. @type {"asking" | "pointing" | undefined} */
  choosing;

  /**
   * @param {{host: Host, connection: Connection, preferences: Preferences, styles: string, signal: AbortSignal}} parts
   * @param {() => void} point
   */
  constructor({ host, connection, preferences, styles, signal }, point) {
    this.#host = host;
    this.#connection = connection;
    this.#preferences = preferences;
    this.view = new View(styles, {
      more: () => this.assistant?.more(),
      accept: (suggestions) => this.assistant?.accept(suggestions),
      undo: (keywords) => this.assistant?.undo(keywords),
      dismiss: (suggestion, dismissed) => this.assistant?.dismiss(suggestion, dismissed),
      acceptRewrite: (keyword) => this.assistant?.acceptRewrite(keyword),
      closeRewrite: (keyword) => this.assistant?.closeRewrite(keyword),
      forceMethod: (method) =>
        void this.begin({ method })
          .open()
          .then((reply) => this.update(reply)),
      retry: () => connection.check(),
      leave: () => this.editor?.field.input.focus(),
      keepsFocus: () => Boolean(this.editor?.control.tags),
      openSettings: host.openSettings,
      point,
      prefer: (change) => {
        preferences.set(change);
        this.update();
        this.assistant?.rounds.advance();
      },
    });
    this.#attention = new Attention(
      this.view.element,
      this.view.ideas.list,
      () => this.assistant?.rounds.advance(),
      signal,
    );
    connection.onChecked = () => this.#connected();

    let timer = 0;
    for (const type of ["input", "change", "keyup"]) {
      const reconsider = (/** @type {Event} */ { target }) => {
        if (target === this.view.element || target === this.editor?.field.input) return;
        clearTimeout(timer);
        timer = setTimeout(() => this.assistant?.reconsider(), 100);
      };
      addEventListener(type, reconsider, { capture: true, signal });
    }
  }

  /**
   * Starts a publishing session for what the field now holds, or takes up an earlier one.
   * @param {{method?: string, resume?: Session, entries?: string[], savedCode?: string}} [options]
   */
  begin({ method, resume, entries = this.editor?.field.read() ?? [], savedCode = "" } = {}) {
    this.#savedCode = savedCode;
    const editor = () => /** @type {Editor} */ (this.editor);
    const account = this.#connection.account?.ids[0];
    const session = resume ?? new Session(this.#host, { account, method, keywords: keywordsOf(entries) });
    this.assistant?.stop();
    this.assistant = new Assistant(session, this.view, {
      editor,
      // A round that nobody can see would still be logged as shown.
      isBusy: () => this.#attention.busy || Boolean(this.#preferences.values.collapsed),
      match: () => (editor().profile?.match_types && this.#preferences.values.match) || "broad",
      update: (reply) => this.update(reply),
    });
    this.update();
    return session;
  }

  /** What to quote to support. */
  get code() {
    return this.assistant?.session.code || this.#savedCode;
  }

  /** The method that staff have forced, which lasts from one publishing session to the next. */
  get method() {
    const session = this.assistant?.session;
    return this.#connection.isActive(session?.account) ? session?.method : undefined;
  }

  /** @param {Reply<unknown>} [reply] The backend's latest. */
  update(reply) {
    if (reply) this.#connection.note(reply);
    const { account, trouble } = this.#connection;
    const { session, rounds } = this.assistant ?? {};
    this.view.update({
      account,
      trouble,
      choosing: this.choosing,
      loading: Boolean(rounds?.loading),
      lookingUp: Boolean(this.assistant?.isLookingUp),
      waiting: Boolean(rounds?.waiting),
      code: this.code,
      method: session?.method,
      keywords: session?.keywords.size ?? 0,
      separators: this.editor?.field.separators ?? "",
      matchTypes: Boolean(this.editor?.profile?.match_types),
      guessed: !this.editor?.profile,
      preferences: this.#preferences.values,
    });
  }

  async #connected() {
    if (this.assistant && !this.#connection.isActive(this.assistant.session.account)) this.begin();
    this.update();
    if (!this.assistant || this.#connection.trouble) return;
    const { session, rounds } = this.assistant;
    rounds.retry();
    // After a save, it is the user's next step that opens a session.
    if (this.#savedCode) return;
    const opened = await session.open();
    this.update(opened.fault && opened);
  }
}
