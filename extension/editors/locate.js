// Finds the ad's keyword field: where the user pointed, else by a profile, else by its label.

import { all } from "../common/dom.js";
import { Control, controlsIn } from "./labels.js";

/** @import { Profile } from "./contract.js" */

/** @typedef {{control: Control, profile?: Profile, ambiguous?: boolean}} Finding */

/**
 * @param {ParentNode[]} scopes The document, and any shadow roots that the user has been in.
 * @param {Profile[]} profiles
 * @param {string} [pointedAt] A selector from `selectorFor`.
 * @returns {Finding | undefined}
 */
export function locate(scopes, profiles, pointedAt) {
  /** @param {string} selector */
  const select = (selector) =>
    scopes
      .flatMap((scope) => all(scope, selector))
      .map((element) => new Control(element))
      .find((control) => control.isUsable && !control.isNegative);
  /** @param {Control} control */
  const profileOf = (control) => profiles.find(({ field }) => control.parts.some((part) => part.matches(field)));

  const chosen = pointedAt && select(pointedAt);
  if (chosen && !chosen.isSearch) return { control: chosen, profile: profileOf(chosen) };
  for (const profile of profiles) {
    const control = select(profile.field);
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
  return first && { control: first.control, ambiguous: Boolean(second) };
}

/**
 * A selector that should find this control again on another visit.
 * @param {Control} control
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

/** This page's address without its ids, so that a field pointed at for one ad is found for the next. */
export function pageKind() {
  return location.pathname.replace(/[^/]*\d[^/]*/g, "*");
}
