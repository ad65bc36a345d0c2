// A submit is not a save. This notices the first, and looks for the editor's sign of the second.

import { all, targetOf } from "../common/dom.js";
import { BUTTON, buttonName } from "./labels.js";
import { selectorFor } from "./locate.js";
import { isInPanel } from "./pointer.js";

/** @import { FormChoices, SaveKind, SaveSignal } from "./contract.js" */
/** @import { Editor } from "./editor.js" */

const AD = "ads?|ad ?group|ad set|campaign|flight|banner|line item|anúncios?|campanha|grupo de anúncios";
const OBJECT = `(?: (?:the|this|my|new|all|as|for|o|a|novo|nova|como))*(?: (?:${AD}|keywords|targeting|changes|draft|review|now|palavras-chave|alterações|rascunho|agora))?`;
const SAVE_VERB =
  "save|publish|launch|submit|update|done|finish|confirm|salvar|guardar|gravar|publicar|lançar|atualizar|enviar|concluir|concluído|finalizar|pronto|confirmar";
/** The whole name must fit: "Save and go back" saves the ad, and "Submit feedback" does not. @type {[SaveKind, RegExp][]} */
const KINDS = [
  [
    "saveAndNew",
    new RegExp(`^(?:${SAVE_VERB}|create|criar)${OBJECT} (?:and|e) .*\\b(?:another|new|outro|outra|novo|nova)\\b`),
  ],
  ["create", new RegExp(`^(?:(?:create|criar)${OBJECT}|(?:add|adicionar) (?:new )?(?:${AD}))(?: (?:and|e) .*)?$`)],
  ["save", new RegExp(`^(?:\\S+ (?:and|e) )?(?:${SAVE_VERB})${OBJECT}(?: (?:and|e) .*)?$|^apply changes$`)],
  ["next", /^(?:next|continue|proceed|review|próximo|próxima|avançar|continuar|seguinte|revisar)\b/],
];
const LEAVES = /^(cancel|discard|delete|descartar|excluir|apagar)/;
const DOES_SOMETHING_ELSE =
  /^(add|upload|remove|preview|back|previous|search|send|submit|create|adicionar|enviar|criar|carregar|remover|voltar|visualizar|pesquisar)\b/;
const DIALOG = "dialog, [role=dialog], [role=menu], nav";

/** @param {HTMLElement} button */
const wordsOf = (button) =>
  buttonName(button)
    .toLowerCase()
    .replace("&", "and")
    .replace(/[^\p{L}\p{N}-]+/gu, " ")
    .trim();

/** What to remember a button by. @param {HTMLElement} button */
export const buttonKey = (button) => buttonName(button) || selectorFor({ parts: [], root: button });

/** @param {HTMLElement} button @param {FormChoices} [form] @returns {SaveKind | undefined} */
function kindOf(button, form) {
  const [kind] = KINDS.find(([, name]) => name.test(wordsOf(button))) ?? [];
  if (!form?.save) return kind;
  if (buttonKey(button) === form.save) return kind && kind !== "next" ? kind : "save";
  return kind === "next" ? kind : undefined;
}

/** A form's only button saves it, in whatever language, unless its name says otherwise. @param {HTMLElement} button @param {Element} form */
function isOnlyWayOut(button, form) {
  const others = all(form, "[type=submit], button:not([type])").filter((other) => other !== button);
  const idle = (/** @type {HTMLElement} */ one) => LEAVES.test(wordsOf(one)) || DOES_SOMETHING_ELSE.test(wordsOf(one));
  return !idle(button) && others.every(idle);
}

/** Not a toolbar's "Create", a date picker's "Done" or another form's "Save". @param {HTMLButtonElement} button @param {Editor} editor */
function belongsTo(button, { scope, field }) {
  if (button.form) return button.form === scope;
  const follows = field.element.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
  const dialog = button.closest(DIALOG);
  return (!dialog || dialog.contains(field.element)) && Boolean(follows || kindOf(button) !== "create");
}

/**
 * @param {object} page
 * @param {() => Editor | undefined} page.editor
 * @param {() => FormChoices | undefined} page.form
 * @param {() => boolean} page.inWizard Whether the user has gone on from the keywords to a later step.
 * @param {() => boolean} page.isPointing
 * @param {(kind: SaveKind) => unknown} page.onSave
 * @param {() => unknown} page.onLeave The user gives the form up.
 * @param {AbortSignal} signal
 */
export function watchButtons({ editor: getEditor, form, inWizard, isPointing, onSave, onLeave }, signal) {
  /** @param {SubmitEvent} event */
  const submitted = ({ target, submitter }) => {
    const editor = getEditor();
    const own = editor && target === editor.scope;
    if ((!own && !inWizard()) || (submitter && submitter === editor?.field.stagingButton?.())) return;
    const unnamed = own && (!submitter || (!form()?.save && isOnlyWayOut(submitter, /** @type {Element} */ (target))));
    const kind = (submitter && kindOf(submitter, form())) || (unnamed && "save");
    if (kind) onSave(kind);
  };
  /** @param {MouseEvent} event */
  const clicked = (event) => {
    const editor = getEditor();
    const button = /** @type {HTMLButtonElement | null | undefined} */ (targetOf(event)?.closest(`${BUTTON}, a`));
    if (!button || (!editor && !inWizard()) || isInPanel(event) || isPointing()) return;
    const kind = kindOf(button, form());
    const pointedAt = form()?.save === buttonKey(button);
    const isLink =
      !pointedAt &&
      kind !== "next" &&
      button.matches("a[href]:not([href='#'], [role=button])") &&
      !(kind && button.matches("[href^='#']"));
    if (LEAVES.test(wordsOf(button)) || isLink) return onLeave();
    // A submit button is left to its form, which first checks the required fields.
    if (!kind || (button.form && button.type === "submit")) return;
    if (pointedAt || inWizard() || (editor && belongsTo(button, editor))) onSave(kind);
  };
  addEventListener("submit", submitted, { capture: true, signal });
  addEventListener("click", clicked, { capture: true, signal });
}

/** @param {SaveSignal} signal The confirmations on the page now, each with its words. */
export function confirmations({ selector }) {
  return new Map(selector ? all(document, selector).map((element) => [element, state(element)]) : []);
}

/** @param {HTMLElement} element */
const state = (element) => `${element.checkVisibility()} ${element.textContent}`;

/**
 * The editor's confirmation of a save, with the ad's id if it gives one.
 * @param {SaveSignal} signal
 * @param {Map<HTMLElement, string>} earlier Confirmations that were there before the submit.
 * @returns {{id?: string} | undefined}
 */
export function findConfirmation({ address, selector, id_attribute, id_pattern }, earlier) {
  const inAddress = address ? new RegExp(address).exec(location.pathname + location.search) : [];
  if (!inAddress) return;
  if (!selector) return { id: inAddress[1] };
  const element = all(document, selector).find(
    (other) => other.checkVisibility() && earlier.get(other) !== state(other),
  );
  if (!element) return;
  const text = (id_attribute && element.getAttribute(id_attribute)) || undefined;
  return { id: inAddress[1] ?? (text && id_pattern ? new RegExp(id_pattern).exec(text)?.[1] : text) };
}
