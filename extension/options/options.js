// The settings page: the backend, the accounts and the granted sites.

import { choose, onSettingsChanged, readPackaged, readSettings, webAddress } from "../background/settings.js";
import { addSite, matchPattern, mayAccess } from "../background/sites.js";
import { all, fill, h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { fingerprint } from "../common/ids.js";
import { button, iconButton } from "../panel/view/controls.js";
import { describe, identify, ownerId, whoIs } from "../service/accounts.js";
import { transact } from "../service/database.js";
import { accountChoices, showPage } from "./parts.js";

/** @import { Choices } from "../background/settings.js" */
/** @import { Child } from "../common/dom.js" */
/** @import { Identity } from "../common/types.js" */

/** Something that the user can put right. */
class Mistake extends Error {}

const BACKLOG_POLL_MS = 1000;

let settings = await readSettings();
const packaged = await readPackaged();

const address = h("input", {
  type: "text",
  inputmode: "url",
  placeholder: "https://keykin.example.com",
  value: settings.backend,
});
const token = h("input", { type: "password", autocomplete: "off", required: true });
const name = h("input", { type: "text", maxlength: 60 });
const site = h("input", { type: "text", inputmode: "url", placeholder: "https://ads.example.com", required: true });
const accounts = h("div");
const sites = h("div");
const backlog = h("p", { class: "muted" });

/** Must come before anything else is awaited, while the click still counts. @param {string} text */
async function permit(text) {
  const url = webAddress(text);
  if (!url) throw new Mistake(t("badAddress"));
  if (!(await chrome.permissions.request({ origins: [matchPattern(url.origin)] })))
    throw new Mistake(t("notPermitted", url.origin));
  return url;
}

async function enteredBackend() {
  const { origin, pathname } = await permit(address.value);
  return (origin + pathname).replace(/\/+$/, "");
}

async function saveBackend() {
  const backend = await enteredBackend();
  await choose(() => ({ backend }));
  void checkAccounts();
  return t("saved");
}

/** @param {string} backend @param {string} token @param {typeof whoIs} ask @returns {Promise<Identity>} */
async function tryToken(backend, token, ask) {
  const reply = /^[!-~]+$/.test(token)
    ? await ask({ backend, token })
    : /** @type {const} */ ({ fault: "unauthorized" });
  if (reply.fault === "unauthorized") throw new Mistake(`${t("unauthorized")}. ${t("unauthorizedText")}`);
  if (reply.fault) throw new Mistake(t("noAnswer", backend));
  return reply.value;
}

/** Changes no setting. */
async function testConnection() {
  const backend = await enteredBackend();
  const candidate = token.value.trim() || settings.active?.token;
  if (!candidate) throw new Mistake(t("noAccounts"));
  const isSaved = backend === settings.backend;
  const { advertiser } = await tryToken(backend, candidate, isSaved ? identify : whoIs);
  return t(isSaved ? "connected" : "connectedUnsaved", advertiser ?? "");
}

async function addAccount() {
  const login = { token: token.value.trim(), name: name.value.trim() };
  const backend = await enteredBackend();
  const identity = await tryToken(backend, login.token, identify);
  // A new token for the same advertiser takes the old one's place.
  const { logins: present } = await readSettings();
  const owners = await Promise.all(present.map(describe));
  const replaced = present.filter((_, index) => owners[index].id === ownerId(identity));
  login.name ||= replaced.at(-1)?.name ?? "";
  const tokens = replaced.map((old) => old.token);
  await choose((choices) => {
    const { logins, removed } = without(choices, tokens);
    return { backend, logins: [...logins, login], removed, active: fingerprint(login.token) };
  });
  token.value = name.value = "";
  return t("connected", identity.advertiser ?? "");
}

/** @param {Choices} choices @param {string[]} tokens */
function without({ logins = [], removed = [] }, tokens) {
  return {
    logins: logins.filter((login) => !tokens.includes(login.token)),
    removed: [...removed, ...tokens.filter((other) => other === packaged.token).map(fingerprint)],
  };
}

async function grantSite() {
  const { origin } = await permit(site.value.includes("://") ? site.value : `https://${site.value.trim()}`);
  await addSite(origin);
  site.value = "";
  return t("siteAdded", origin);
}

/** @param {string} origin */
async function removeSite(origin) {
  await choose(({ sites = [], removed = [] }) => ({
    sites: sites.filter((other) => other !== origin),
    removed: packaged.sites?.includes(origin) ? [...removed, origin] : removed,
  }));
  const pattern = matchPattern(origin);
  const needed = [...settings.sites.filter((other) => other !== origin), settings.backend].some(
    (other) => other && matchPattern(other) === pattern,
  );
  // A permission that the manifest asks for cannot be given back.
  if (!needed && !packaged.sites?.includes(origin))
    await chrome.permissions.remove({ origins: [pattern] }).catch(console.warn);
}

/** @param {string} origin */
async function siteRow(origin) {
  const managed = settings.managed.sites?.some((other) => webAddress(other)?.origin === origin);
  return h(
    "div",
    { class: "item" },
    h("strong", {}, origin),
    !(await mayAccess(origin)) &&
      button(t("allow"), () => chrome.permissions.request({ origins: [matchPattern(origin)] }), "primary"),
    managed ? managedBadge() : iconButton("close", t("removeOne", origin), () => removeSite(origin)),
  );
}

const managedBadge = () => h("span", { class: "badge" }, t("managed"));

async function showBacklog() {
  const waiting = await transact("outbox", "readonly", (store) => store.count());
  fill(backlog, waiting > 0 && t("waitingEvents", waiting));
}

/** Learns the names of accounts that came with the extension, and which tokens have been revoked. */
async function checkAccounts() {
  const { backend, logins } = await readSettings();
  if (backend) await Promise.all(logins.map(({ token }) => identify({ backend, token })));
  await refresh();
}

/** What was said of the last action no longer holds once the user does something else. */
function clearResults() {
  for (const result of all(document, ".result")) fill(result);
}

async function refresh() {
  settings = await readSettings();
  const choices = await accountChoices(settings, (login, shown) =>
    login.token === settings.managed.token
      ? managedBadge()
      : iconButton("close", t("removeOne", shown), () => choose((choices) => without(choices, [login.token]))),
  );
  const rows = await Promise.all(settings.sites.map(siteRow));
  const focusedId = document.activeElement?.id;
  fill(accounts, choices);
  fill(sites, ...rows, !rows.length && h("p", { class: "empty" }, t("noSites")));
  if (focusedId) document.getElementById(focusedId)?.focus();
}

/**
 * @param {string} subject @param {Child} list @param {[string, HTMLElement][]} fields
 * @param {[string, () => Promise<string>][]} actions The first one submits the form. Each gives the words to show.
 */
function card(subject, list, fields, actions) {
  const result = h("p", { class: "result", role: "status" });
  let busy = false;
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const [, action] = actions[Number(event.submitter?.getAttribute("value") ?? 0)];
    if (busy) return;
    busy = true;
    clearResults();
    try {
      fill(result, h("span", { class: "good" }, await action()));
    } catch (error) {
      fill(result, h("span", { class: "bad" }, error instanceof Mistake ? error.message : String(error)));
    }
    busy = false;
    await refresh();
  }
  const labels = fields.map(([label, input]) => h("label", {}, t(label), input));
  const buttons = actions.map(([label], value) =>
    h("button", { class: value ? "button" : "button primary", value }, t(label)),
  );
  const heading = [h("h2", {}, t(`${subject}Heading`)), h("p", { class: "muted" }, t(`${subject}Text`))];
  return h("section", {}, ...heading, list, h("form", { submit }, ...labels, ...buttons), result);
}

address.readOnly = Boolean(settings.managed.backend);
showPage(
  t("settingsTitle"),
  card(
    "backend",
    address.readOnly && managedBadge(),
    [["backendLabel", address]],
    [
      ["save", saveBackend],
      ["testConnection", testConnection],
    ],
  ),
  card(
    "accounts",
    accounts,
    [
      ["tokenLabel", token],
      ["nameLabel", name],
    ],
    [["addAccount", addAccount]],
  ),
  card("sites", sites, [["siteLabel", site]], [["addSite", grantSite]]),
  backlog,
);
onSettingsChanged(refresh);
chrome.permissions.onAdded.addListener(refresh);
chrome.permissions.onRemoved.addListener(refresh);
addEventListener("input", clearResults);
addEventListener("click", ({ target }) => /** @type {Element} */ (target).closest(".item button") && clearResults());
document.addEventListener("visibilitychange", () => document.hidden || checkAccounts());
setInterval(showBacklog, BACKLOG_POLL_MS);
await Promise.all([refresh(), showBacklog()]);
await checkAccounts();
