// The sites in config.json have their content script in the manifest. Those granted later get theirs here.

import { readPackaged } from "./settings.js";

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
