// The toolbar's popup: switch accounts, grant the site in view, or point at its keyword field.

import { readSettings, webAddress } from "../background/settings.js";
import { matchPattern, mayAccess } from "../background/sites.js";
import { h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { button } from "../panel/view/controls.js";
import { accountChoices, showPage } from "./parts.js";

const settings = await readSettings();
const [{ id: tabId = 0, url = "" }] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = webAddress(url);
const granted = site && settings.sites.includes(site.origin) && (await mayAccess(site.origin));

/** @param {string} origin */
async function grant(origin) {
  // The browser's question closes the popup. The worker stores the site, and starts the panel once it is allowed.
  await Promise.all([
    chrome.runtime.sendMessage({ action: "addSite", details: { origin } }),
    chrome.permissions.request({ origins: [matchPattern(origin)] }),
  ]);
  close();
}

async function point() {
  await chrome.tabs.sendMessage(tabId, "point").catch(console.warn);
  close();
}

showPage(
  "Keykin",
  await accountChoices(settings),
  h(
    "div",
    { class: "actions" },
    site && !granted && button(t("useOnSite", site.host), () => grant(site.origin), "primary"),
    granted && button(t("point"), point),
    button(t("openSettings"), () => chrome.runtime.openOptionsPage()),
  ),
);
// The popup also opens from the keyboard.
document.querySelector("button")?.focus();
