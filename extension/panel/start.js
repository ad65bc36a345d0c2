// Starts the panel on a page.

import { messagesPath, t, useMessages } from "../common/i18n.js";
import { Connection } from "./connection.js";
import { Controller } from "./controller.js";
import { Page } from "./page.js";
import { Preferences } from "./preferences.js";
import { warningNotice } from "./view/notices.js";

/** @import { Host } from "../common/types.js" */
/** @import { Profile } from "../editors/contract.js" */

const FILES = [
  messagesPath,
  "editors/profiles.json",
  "common/theme.css",
  "panel/view/view.css",
  "panel/view/ideas.css",
  "panel/view/notices.css",
];

/**
 * @param {Host} host
 * @param {{profile?: Profile, profileFault?: string, onStop?: () => void}} [options] The page's own profile, or why not.
 */
export async function start(host, { profile, profileFault, onStop } = {}) {
  const connection = new Connection(host);
  const preferences = new Preferences(host);
  const [files] = await Promise.all([
    host.call("files", { paths: FILES }),
    connection.readAccounts(),
    preferences.load(),
  ]);
  if (files.fault) {
    onStop?.();
    return console.warn("Keykin could not start:", files.detail ?? files.fault);
  }
  const [messages, profiles, ...styles] = files.value;
  useMessages(messages);
  // A field that is still being parsed would seem to lose or gain keywords.
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }

  const running = new AbortController();
  const { signal } = running;
  const panel = new Controller({ host, connection, preferences, signal, styles: styles.join("\n") });
  if (profileFault) panel.view.pin("profile", warningNotice(t("badProfile"), profileFault), { needsNoField: true });
  new Page(panel, [...(profile ? [profile] : []), ...JSON.parse(profiles)], signal).look();
  host.listen((notice) => {
    if (signal.aborted) return;
    if (notice === "changed") void connection.check({ offline: !panel.editor });
    if (notice === "point" && window === top) panel.events.emit("point", "field");
    if (notice !== "revoked") return;
    running.abort();
    onStop?.();
  });
}
