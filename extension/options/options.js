// The settings page: the backend, the accounts and the granted sites.

import { choose, onSettingsChanged, readPackaged, readSettings, webAddress } from "../background/settings.js";
import { matchPattern, mayAccess } from "../background/sites.js";
import { fill, h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { fingerprint } from "../common/ids.js";
import { button, iconButton } from "../panel/view/controls.js";
import { describe, identify } from "../service/accounts.js";
import { transact } from "../service/database.js";
import { accountChoices, addSite, showPage } from "./parts.js";

/** @import { Choices } from "../background/settings.js" */
/** @import { Child } from "../common/dom.js" */

/** Something that the user can put right. */
class Mistake extends Error {}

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

async function saveBackend() {
  const { origin, pathname } = await permit(address.value);
  const backend = (origin + pathname).replace(/\/+$/, "");
  await choose(() => ({ backend }));
  return backend;
}

/** @param {string} backend @param {string} candidate */
async function tryToken(backend, candidate) {
  const reply = /^[!-~]+$/.test(candidate) ? await identify({ backend, token: candidate }) : { fault: "unauthorized" };
  if (reply.fault === "unauthorized") throw new Mistake(`${t("unauthorized")}. ${t("unauthorizedText")}`);
  if (reply.fault) throw new Mistake(t("noAnswer", backend));
  return describe({ token: candidate });
}

async function testConnection() {
  const backend = await saveBackend();
  const candidate = token.value.trim() || settings.active?.token;
  if (!candidate) throw new Mistake(t("noAccounts"));
  return t("connected", (await tryToken(backend, candidate)).name);
}

async function addAccount() {
  const login = { token: token.value.trim(), name: name.value.trim() };
  const account = await tryToken(await saveBackend(), login.token);
  // A new token for the same advertiser takes the old one's place.
  const owners = await Promise.all(settings.logins.map(describe));
  const replaced = settings.logins.filter((_, index) => owners[index].ids[0] === account.ids[0]);
  login.name ||= replaced.at(-1)?.name ?? "";
  const tokens = replaced.map((old) => old.token);
  await choose((choices) => {
    const { logins, removed } = without(choices, tokens);
    return { logins: [...logins, login], removed, active: fingerprint(login.token) };
  });
  token.value = name.value = "";
  return t("connected", account.name);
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

async function refresh() {
  settings = await readSettings();
  const choices = await accountChoices(settings, (login, shown) =>
    login.token === settings.managed.token
      ? managedBadge()
      : iconButton("close", t("removeOne", shown), () => choose((choices) => without(choices, [login.token]))),
  );
  const rows = await Promise.all(settings.sites.map(siteRow));
  const waiting = await transact("outbox", "readonly", (store) => store.count());
  const focusedId = document.activeElement?.id;
  fill(accounts, choices);
  fill(sites, ...rows, !rows.length && h("p", { class: "empty" }, t("noSites")));
  fill(backlog, waiting > 0 && t("waitingEvents", waiting));
  if (focusedId) document.getElementById(focusedId)?.focus();
}

/**
 * @param {string} subject @param {Child} list @param {[string, HTMLElement][]} fields
 * @param {[string, () => Promise<string>][]} actions The first one submits the form. Each gives the words to show.
 */
function card(subject, list, fields, actions) {
  const result = h("p", { class: "result", role: "status" });
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const [, action] = actions[Number(event.submitter?.getAttribute("value") ?? 0)];
    fill(result);
    try {
      fill(result, h("span", { class: "good" }, await action()));
    } catch (error) {
      fill(result, h("span", { class: "bad" }, error instanceof Mistake ? error.message : String(error)));
    }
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
      ["save", () => saveBackend().then(() => t("saved"))],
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
await refresh();
// Names for the accounts that came with the extension or from the company.
for (const login of settings.logins) {
  if (settings.backend && !(await describe(login)).identity)
    await identify({ backend: settings.backend, token: login.token }).then(refresh);
}
