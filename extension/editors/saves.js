// A submit is not a save. This notices the first, and looks for the editor's sign of the second.

import { all, targetOf } from "../common/dom.js";
import { BUTTON, buttonName } from "./labels.js";

/** @import { SaveSignal } from "./contract.js" */
/** @import { Editor } from "./editor.js" */

const SAVES =
  /^\W*(save|publish|launch|submit|update|create (ad|campaign)|salvar|guardar|publicar|lançar|atualizar|enviar)/i;
const DOES_NOT_SAVE =
  /cancel|delete|discard|remove|preview|\bback\b|search|descartar|excluir|apagar|voltar|visualizar|pesquisar/i;

/**
 * @param {() => Editor | undefined} getEditor
 * @param {() => void} onSubmit
 * @param {AbortSignal} signal
 */
export function watchSubmits(getEditor, onSubmit, signal) {
  /** @param {SubmitEvent} event */
  const submitted = ({ target, submitter }) => {
    const editor = getEditor();
    if (!editor || target !== editor.scope) return;
    if (submitter && (DOES_NOT_SAVE.test(buttonName(submitter)) || submitter === editor.field.stagingButton?.()))
      return;
    onSubmit();
  };
  /** @param {MouseEvent} event */
  const clicked = (event) => {
    const editor = getEditor();
    const button = /** @type {HTMLButtonElement | null | undefined} */ (targetOf(event)?.closest(`${BUTTON}, a`));
    if (
      !editor ||
      !button ||
      event.composedPath().some((node) => node instanceof Element && node.matches("keykin-panel"))
    )
      return;
    // A submit button is left to its form, which first checks the required fields.
    if (button.form && (button.type === "submit" || button.form !== editor.scope)) return;
    const name = buttonName(button);
    if (SAVES.test(name) && !DOES_NOT_SAVE.test(name) && !button.matches("a[href]:not([href^='#'], [role=button])"))
      onSubmit();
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
