// The service worker: the only part that holds tokens or talks to the backend while someone edits.

import { takeOver } from "../common/handover.js";
import { createService } from "../service/service.js";
import { copyPolicy, onSettingsChanged, readSettings } from "./settings.js";
import { addSite, registerSites, startInOpenTabs } from "./sites.js";

let settings = readSettings();
let registering = Promise.resolve();
let collecting = Promise.resolve();
let alarmSet = false;

/** Timers die with the worker, so an alarm wakes it for as long as something is waiting. */
function wakeLater() {
  if (!alarmSet) void chrome.alarms.create("outbox", { delayInMinutes: 0.5 });
  alarmSet = true;
}

const service = createService(() => settings, wakeLater);

function collectLetters() {
  collecting = collecting.then(() => takeOver((letters) => service.outbox.post(letters))).catch(console.error);
}

/** @param {{action: string, details?: any}} message @param {chrome.runtime.MessageSender} sender */
async function answer({ action, details }, { origin = "" }) {
  // The browser's question closes the popup, so the worker finishes the job.
  if (action === "addSite" && origin === location.origin) return { value: await addSite(details.origin) };
  const granted = (await settings).sites.includes(origin);
  if (action === "granted") return { value: granted };
  if (!granted) return { fault: "unconfigured" };
  if (action === "settings") return { value: await chrome.runtime.openOptionsPage() };
  return service.call(action, details, origin);
}

async function applySettings() {
  settings = readSettings();
  registering = registering.then(async () => registerSites((await settings).sites)).catch(console.error);
  void service.outbox.flush();
  void startInOpenTabs((await settings).sites);
  for (const { id } of await chrome.tabs.query({})) {
    // Most tabs have no panel to tell.
    if (id) chrome.tabs.sendMessage(id, "changed").catch(() => {});
  }
}

chrome.runtime.onMessage.addListener((message, sender, reply) => {
  answer(message, sender).then(reply, (error) => reply({ fault: "down", detail: String(error) }));
  return true;
});
chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await Promise.all([applySettings(), copyPolicy()]);
  if (reason === "install" && !(await readSettings()).active) await chrome.runtime.openOptionsPage();
});
chrome.runtime.onStartup.addListener(applySettings);
onSettingsChanged(applySettings);
chrome.storage.onChanged.addListener((_, area) => (area === "managed" ? copyPolicy() : collectLetters()));
chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);
chrome.alarms.onAlarm.addListener(() => {
  alarmSet = false;
  void service.outbox.flush();
});

// Content scripts have no need of the company's token. Older browsers cannot shut them out.
chrome.storage.managed.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
collectLetters();
void service.outbox.flush();
void copyPolicy();
