// Finds the ad's keyword field: where the user pointed, else by a profile, else by its label.

import { all } from "../common/dom.js";
import { areAlike, currentPath } from "./addresses.js";
import { Control, controlsIn } from "./labels.js";

/** @import { FormChoices, Profile } from "./contract.js" */

/** @typedef {{control: Control, profile?: Profile, choices?: FormChoices, unsure?: boolean}} Finding */

/**
 * @param {ParentNode[]} scopes The document, and any shadow roots that the user has been in.
 * @param {Profile[]} profiles
 * @param {FormChoices[]} forms The user's, newest first.
 * @returns {Finding | undefined}
 */
export function locate(scopes, profiles, forms) {
  /** @param {string} selector */
  const select = (selector) =>
    scopes
      .flatMap((scope) => all(scope, selector))
      .map((element) => new Control(element))
      .filter((control) => control.isUsable);
  /** @param {Control} control */
  const profileOf = (control) => profiles.find(({ field }) => control.parts.some((part) => part.matches(field)));

  for (const choices of forms.filter(({ path, signature }) => areAlike(path, currentPath(), Boolean(signature)))) {
    const control = select(choices.field).find(({ signature }) => signature === (choices.signature ?? signature));
    if (control) return { control, choices, profile: profileOf(control) };
  }
  for (const profile of profiles) {
    const control = select(profile.field).find(({ isNegative }) => !isNegative);
    if (control) return { control, profile };
  }
  // A known editor whose field is hidden for now has no other.
  if (profiles.flatMap(({ field }) => all(document, field)).some((box) => !new Control(box).isNegative)) return;

  const candidates = scopes
    .flatMap(controlsIn)
    .filter((control) => control.isUsable)
    .map((control) => ({ control, certainty: control.certainty }));
  const best = Math.max(1, ...candidates.map(({ certainty }) => certainty));
  const [first, second] = candidates.filter(({ certainty }) => certainty === best);
  return first && { control: first.control, unsure: Boolean(second) || first.control.isOddlyNamed };
}

/** A record of this keyword field, to which the user's corrections are added. @param {Control} control @returns {FormChoices} */
export function choicesFor(control) {
  return { path: currentPath(), field: selectorFor(control), signature: control.signature };
}

/**
 * A selector that should find this control again on another visit.
 * @param {Pick<Control, "parts" | "root">} control
 */
export function selectorFor({ parts, root }) {
  const element = parts[0] ?? root;
  const scope = /** @type {ParentNode} */ (element.getRootNode());
  for (const attribute of ["name", "aria-label", "id", "placeholder"]) {
    const value = element.getAttribute(attribute);
    const selector = value && `${element.localName}[${attribute}="${CSS.escape(value)}"]`;
    if (selector && all(scope, selector).length === 1) return selector;
  }
  const steps = [];
  for (let step = element; step.parentElement; step = step.parentElement) {
    const position = [...step.parentElement.children]
      .filter(({ localName }) => localName === step.localName)
      .indexOf(step);
    steps.unshift(`${step.localName}:nth-of-type(${position + 1})`);
  }
  return steps.join(" > ") || element.localName;
}
