// The service worker: the only part that holds tokens or talks to the backend while someone edits.

import { createService } from "../service/service.js";
import { readSettings } from "./settings.js";
import { registerSites } from "./sites.js";

let settings = readSettings();
let registering = Promise.resolve();
/** @type {boolean | undefined} */
let alarmSet;

const service = createService(
  () => settings,
  (waiting) => {
    // Timers die with the worker; an alarm wakes it.
    if (waiting === alarmSet) return;
    alarmSet = waiting;
    void (waiting ? chrome.alarms.create("outbox", { periodInMinutes: 0.5 }) : chrome.alarms.clear("outbox"));
  },
);

/** @param {{action: string, details?: object}} message @param {chrome.runtime.MessageSender} sender */
async function answer({ action, details }, { origin = "" }) {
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
  await applySettings();
  if (reason === "install" && !(await settings).active) await chrome.runtime.openOptionsPage();
});
chrome.runtime.onStartup.addListener(applySettings);
chrome.storage.onChanged.addListener(applySettings);
chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);
chrome.alarms.onAlarm.addListener(() => service.outbox.flush());

// Content scripts have no need of the stored tokens. Older browsers cannot shut them out.
for (const area of [chrome.storage.local, chrome.storage.managed]) {
  area.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
}
void service.outbox.flush();
