// The toolbar's popup: switch accounts, grant the site in view, or point at its keyword field.

import { readSettings, webAddress } from "../background/settings.js";
import { matchPattern, mayAccess } from "../background/sites.js";
import { h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { button } from "../panel/view/controls.js";
import { accountChoices, addSite, showPage } from "./parts.js";

const settings = await readSettings();
const [{ id: tabId = 0, url = "" }] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = webAddress(url);
const granted = site && settings.sites.includes(site.origin) && (await mayAccess(site.origin));

/** @param {string} origin */
async function grant(origin) {
  // The browser's question can close the popup, so the site is stored without waiting for the answer.
  const [allowed] = await Promise.all([
    chrome.permissions.request({ origins: [matchPattern(origin)] }),
    addSite(origin),
  ]);
  if (allowed) await startPanel();
  close();
}

/** Spares the user a reload, which would lose the ad that they are editing. */
function startPanel() {
  return chrome.scripting.executeScript({ target: { tabId }, files: ["/content/loader.js"] });
}

async function point() {
  await chrome.tabs.sendMessage(tabId, "point").catch(startPanel);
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
