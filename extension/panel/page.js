// Follows one page: finds the field, notices when it is replaced or holds another ad, and sees the ad saved.

import { isShown } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { Editor } from "../editors/editor.js";
import { locate, pageKind, selectorFor } from "../editors/locate.js";
import { pointAtField } from "../editors/pointer.js";
import { splitEntries } from "../editors/text-field.js";
import { currentPlace, leaveCarry, takeCarry } from "./carry.js";
import { Panel } from "./panel.js";
import { place } from "./placement.js";
import { Publisher } from "./publisher.js";
import { Session } from "./session.js";

/** @import { Change, Profile } from "../editors/contract.js" */
/** @import { Finding } from "../editors/locate.js" */

/** @typedef {ConstructorParameters<typeof Panel>[0] & {profiles: Profile[]}} Parts */

export class Page {
  #parts;
  #publisher = new Publisher();
  #watching = new AbortController();
  #place = currentPlace();
  /** After a move or an unconfirmed save, the field's next contents tell whether the ad is still the same. */
  #inDoubt = false;
  /**
   * The previous page's session, until this one takes it up or passes it on.
   * @type {{session: Session, place: string, submitted: boolean, time: number} | undefined}
   */
  #inherited;
  /** The document, and the shadow roots that the user has been in. @type {Set<ParentNode>} */
  scopes = new Set([document]);
  /** @type {Panel | undefined} */
  panel;

  /** @param {Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    const carry = takeCarry();
    if (carry && parts.connection.isActive(carry.session.account)) {
      this.#inherited = { ...carry, session: new Session(parts.host, carry.session) };
      if (carry.draft) this.#publisher.inherit(carry.draft, this.#inherited.session);
    }
    parts.signal.addEventListener("abort", () => {
      this.#watching.abort();
      this.panel?.assistant?.stop();
      this.panel?.view.element.remove();
    });
  }

  /** Whether the panel has lost its field or its own place, and must not wait for the next look. */
  get isBroken() {
    const { editor, view } = this.panel ?? {};
    return Boolean(
      editor && view && !view.element.hidden && !(editor.field.element.isConnected && view.element.isConnected),
    );
  }

  look() {
    this.#checkPublished();
    const { panel } = this;
    if (panel?.choosing === "pointing") return;
    const current = panel?.choosing ? undefined : panel?.editor;
    const { profiles, preferences } = this.#parts;
    const stays = current?.isIntact && current.control.isUsable;
    const finding = stays ? undefined : locate([...this.scopes], profiles, preferences.values.fields?.[pageKind()]);
    if (finding?.ambiguous) return this.#ask(finding);
    if (finding) this.#attach(finding);

    const editor = this.panel?.editor;
    if (!this.panel) return;
    const shown = (stays || finding) && editor && isShown(editor.field.element);
    this.panel.view.element.hidden = !shown;
    if (!shown) return;
    place(this.panel.view.element, editor.field.element, editor.control.parts);
    this.#checkAd(editor);
    editor.field.sync();
  }

  submitted() {
    const { editor, assistant } = this.panel ?? {};
    // A later step of a wizard may do the saving, but then only a confirmation shows that it was this ad.
    if (!editor || !assistant || !(editor.field.element.isConnected || editor.profile?.saved)) return;
    editor.field.finish();
    editor.field.sync();
    if (this.#publisher.submit(editor, this.#session ?? assistant.session)) this.#inDoubt = true;
  }

  leave() {
    const { draft } = this.#publisher;
    const own = this.#session && { session: this.#session, place: this.#place, time: Date.now() };
    const carry = own ?? this.#inherited;
    if (!carry) return;
    leaveCarry({ ...carry, session: carry.session.toJSON(), draft, submitted: this.#inDoubt || Boolean(draft) });
  }

  /** Back from the browser's page cache. The pages in between may have published the ad. */
  returned() {
    this.#publisher.forget();
    const carry = takeCarry();
    if (this.#session && carry?.session.id !== this.#session.id) this.#begin();
  }

  async point() {
    const panel = this.#ensurePanel();
    if (panel.choosing === "pointing") return;
    panel.choosing = "pointing";
    panel.view.element.hidden = false;
    if (!panel.view.element.isConnected) place(panel.view.element);
    panel.update();
    const control = await pointAtField(() => panel.view.say(t("notThatField"), { problem: true }), this.#parts.signal);
    panel.choosing = undefined;
    if (control) {
      const { preferences } = this.#parts;
      preferences.set({ fields: { ...preferences.values.fields, [pageKind()]: selectorFor(control) } });
      if (control.root !== panel.editor?.control.root) {
        panel.assistant?.stop();
        panel.editor = panel.assistant = undefined;
      }
    }
    this.look();
    panel.update();
    if (control) panel.editor?.field.input.focus();
  }

  get #session() {
    return this.panel?.assistant?.session;
  }

  #ensurePanel() {
    return (this.panel ??= new Panel(this.#parts, () => void this.point()));
  }

  /** @param {Finding} finding */
  #ask({ control }) {
    const panel = this.#ensurePanel();
    panel.choosing = "asking";
    panel.view.element.hidden = false;
    place(panel.view.element, control.root, control.parts);
    panel.update();
  }

  /** @param {Finding} finding */
  #attach({ control, profile }) {
    const panel = this.#ensurePanel();
    const previous = panel.editor;
    const editor = new Editor(control, profile);
    // Some pages replace the box on every keystroke.
    editor.field.editing = Boolean(previous?.field.editing) && this.#place === currentPlace();
    [panel.editor, panel.choosing] = [editor, undefined];
    this.#watching.abort();
    this.#watching = new AbortController();
    editor.field.watch((change) => this.#changed(editor, change), this.#watching.signal);
    if (panel.assistant) return;
    const { field } = editor;
    const earlier = field.catchUp && this.#parts.host.untouched?.get(field.input);
    const entries =
      earlier === undefined ? field.read() : splitEntries(earlier, field.separators).map(({ text }) => text);
    panel.begin({ entries, resume: this.#resumable(entries) });
    this.#inherited = undefined;
    this.#place = currentPlace();
    if (earlier !== undefined) field.catchUp?.();
    void this.#parts.connection.check();
  }

  /** The previous page's session, after a reload or a save that failed. @param {string[]} entries */
  #resumable(entries) {
    if (!this.#inherited) return;
    const { session, place, submitted } = this.#inherited;
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const samePlace = place === currentPlace();
    const reloaded = samePlace && !submitted && navigation?.type === "reload";
    return reloaded || ((samePlace || submitted) && session.holds(entries)) ? session : undefined;
  }

  /** @param {Editor} editor @param {Change} change */
  #changed(editor, change) {
    if (change.by === "page") this.#checkAd(editor);
    else this.#inDoubt = false;
    this.panel?.assistant?.observe(change);
  }

  /** @param {Editor} editor */
  #checkAd({ field }) {
    this.#inDoubt ||= this.#place !== currentPlace();
    this.#place = currentPlace();
    if (this.#session?.isBeingWritten) this.#inDoubt = false;
    if (!this.#inDoubt || field.editing || this.#session?.holds(field.read())) return;
    void this.#begin()
      ?.open()
      .then((reply) => this.panel?.update(reply));
  }

  #checkPublished() {
    const ended = this.#publisher.check();
    if (!ended) return;
    this.#inherited = undefined;
    if (ended !== this.#session) return;
    this.#begin(this.panel?.code);
    this.panel?.view.say(t("published"));
  }

  /** @param {string} [savedCode] */
  #begin(savedCode) {
    this.#inDoubt = false;
    return this.panel?.begin({ method: this.panel.method, savedCode });
  }
}
