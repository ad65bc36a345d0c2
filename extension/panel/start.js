// Starts the panel on a page, and has it look again whenever the page may have changed.

import { focused } from "../common/dom.js";
import { messagesPath, useMessages } from "../common/i18n.js";
import { watchSubmits } from "../editors/saves.js";
import { Connection } from "./connection.js";
import { Page } from "./page.js";
import { Preferences } from "./preferences.js";

/** @import { Host } from "../common/types.js" */
/** @import { Profile } from "../editors/contract.js" */

const THROTTLE_MS = 100;
/** An app can set a field's value, or its own address, without touching the document. */
const POLL_MS = 500;
const FILES = [
  messagesPath,
  "editors/profiles.json",
  "common/theme.css",
  "panel/view/view.css",
  "panel/view/ideas.css",
];

/** @param {Host} host @param {Profile[]} [ownProfiles] */
export async function start(host, ownProfiles = []) {
  const connection = new Connection(host);
  const preferences = new Preferences(host);
  const [files] = await Promise.all([
    host.call("files", { paths: FILES }),
    connection.readAccount(),
    preferences.load(),
  ]);
  if (files.fault) return console.warn("Keykin could not start:", files.detail ?? files.fault);
  const [messages, profiles, ...styles] = files.value;
  useMessages(messages);
  // A field that is still being parsed would seem to lose or gain keywords.
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }

  const running = new AbortController();
  const { signal } = running;
  const page = new Page({
    host,
    connection,
    preferences,
    signal,
    profiles: [...ownProfiles, ...JSON.parse(profiles)],
    styles: styles.join("\n"),
  });
  follow(page, signal);
  host.listen(async (notice) => {
    if (notice === "revoked") running.abort();
    if (signal.aborted) return connection.stop();
    if (notice === "point") return window === top && page.point();
    await connection.readAccount();
    connection.onChecked();
    if (page.panel) await connection.check();
  });
}

/** @param {Page} page @param {AbortSignal} signal */
function follow(page, signal) {
  let timer = 0;
  const look = () => {
    clearTimeout(timer);
    timer = 0;
    if (signal.aborted) return;
    page.look();
    // What the panel itself has just changed needs no second look.
    observer.takeRecords();
  };
  let lastRepair = 0;
  const observer = new MutationObserver(() => {
    // A page that throws the panel out each time must not lock the tab up.
    if (page.isBroken && performance.now() - lastRepair > 1) {
      look();
      lastRepair = performance.now();
    } else {
      timer ||= setTimeout(look, THROTTLE_MS);
    }
  });
  /** @param {Node} scope */
  const observe = (scope) =>
    observer.observe(scope, {
      subtree: true,
      childList: true,
      attributeFilter: ["class", "style", "hidden", "open", "disabled"],
    });
  const poll = setInterval(() => page.panel?.editor && !document.hidden && look(), POLL_MS);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearInterval(poll);
  });

  const entered = () => {
    const scope = focused()?.getRootNode();
    if (scope instanceof ShadowRoot && !scope.host.matches("keykin-panel") && !page.scopes.has(scope)) {
      page.scopes.add(scope);
      observe(scope);
    }
    // The user must not get ahead of the throttle and type into a field that nobody watches.
    if (timer || !page.panel?.editor) look();
  };
  addEventListener("focusin", entered, { capture: true, signal });
  addEventListener("pagehide", () => (look(), page.leave()), { signal });
  addEventListener("pageshow", ({ persisted }) => persisted && page.returned(), { signal });
  watchSubmits(
    () => page.panel?.editor,
    () => page.submitted(),
    signal,
  );
  observe(document);
  entered();
}
