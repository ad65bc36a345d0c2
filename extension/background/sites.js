// The sites in config.json have their content script in the manifest. Those granted later get theirs here.

import { choose, readPackaged } from "./settings.js";

/** @param {string} address A backend's or a site's. */
export function matchPattern(address) {
  const { protocol, host, hostname } = new URL(address);
  // Firefox takes no port in a pattern. The worker checks the exact origin in any case.
  return `${protocol}//${location.protocol === "moz-extension:" ? hostname : host}/*`;
}

/** @param {string} address */
export function mayAccess(address) {
  return chrome.permissions.contains({ origins: [matchPattern(address)] });
}

/** @param {string} origin */
export function addSite(origin) {
  return choose(({ sites = [] }) => ({ sites: [...new Set([...sites, origin])] }));
}

/** Starts the panel in the open tabs of these sites, since a reload would lose the ad in hand. @param {string[]} sites */
export async function startInOpenTabs(sites) {
  for (const { id: tabId, url = "" } of await chrome.tabs.query({})) {
    if (!tabId || !URL.canParse(url) || !sites.includes(new URL(url).origin)) continue;
    // A click on the toolbar button opens the tab to the extension before the user has answered the browser.
    if (!(await mayAccess(url))) continue;
    const target = { tabId, allFrames: true };
    // A tab that is asleep gets the panel when it loads.
    chrome.scripting.executeScript({ target, files: ["/content/loader.js"] }).catch(() => {});
  }
}

/** @param {string[]} sites */
export async function registerSites(sites) {
  const { sites: inManifest = [] } = await readPackaged();
  const matches = [];
  for (const site of sites) {
    if (!inManifest.includes(site) && (await mayAccess(site))) matches.push(matchPattern(site));
  }
  await chrome.scripting.unregisterContentScripts();
  if (!matches.length) return;
  await chrome.scripting.registerContentScripts([
    {
      id: "panel",
      js: ["content/loader.js"],
      matches,
      runAt: "document_start",
      allFrames: true,
      matchOriginAsFallback: true,
    },
  ]);
}
