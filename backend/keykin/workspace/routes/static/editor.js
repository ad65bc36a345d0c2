// Keeps the draft through a reload, and saves without leaving the page. It never calls the panel.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.editor"));
const outcome = /** @type {HTMLElement} */ (document.getElementById("outcome"));
const draftNote = /** @type {HTMLElement} */ (document.getElementById("draft"));
const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]:not([name=csrf], [name=ad])")]);
const ad = /** @type {HTMLInputElement} */ (form.elements.namedItem("ad"));

// The tab's own storage: it ends with the tab, so a shared computer keeps nobody's keywords.
const draftKey = () => JSON.stringify(["keykin-draft", form.dataset.owner, ad.value || location.search]);
const values = () => JSON.stringify(Object.fromEntries(fields.map(({ name, value }) => [name, value])));
let savedValues = values();

function keepDraft() {
  if (values() === savedValues) sessionStorage.removeItem(draftKey());
  else sessionStorage.setItem(draftKey(), values());
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(draftKey()) ?? "null");
  for (const field of fields) field.value = draft?.[field.name] ?? field.value;
  draftNote.hidden = !draft;
}

/** @param {string} [message] */
function complain(message) {
  outcome.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent: message }));
}

async function save() {
  const body = new FormData(form);
  const answer = await fetch(form.action, { method: "POST", body });
  // The login has ended. The draft is here again after signing in.
  if (answer.redirected) return location.assign(answer.url);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = page.querySelector("form.editor");
  if (!(fresh instanceof HTMLFormElement)) {
    return complain(page.querySelector("[role=alert]")?.textContent ?? form.dataset.unreachable);
  }

  sessionStorage.removeItem(draftKey());
  ad.value = String(new FormData(fresh).get("ad"));
  // What was typed while the save was on its way is still a draft.
  const sent = Object.fromEntries(fields.map(({ name }) => [name, String(body.get(name.replace(/^old_/, "")))]));
  const name = page.querySelector("h1")?.textContent;
  savedValues = JSON.stringify(sent);
  for (const field of fields) {
    if (field.name.startsWith("old_")) field.value = sent[field.name] ?? "";
    if (field.hasAttribute("data-fixed-once-saved")) Object.assign(field, { readOnly: true, placeholder: name });
  }
  keepDraft();
  draftNote.hidden = true;
  if (fresh.dataset.address) history.replaceState(null, "", fresh.dataset.address);
  document.title = page.title;
  for (const part of ["h1", "#menu", "#outcome"]) {
    document.querySelector(part)?.replaceChildren(...(page.querySelector(part)?.childNodes ?? []));
  }
}

/** A new group inherits the negatives of whichever campaign is named. @param {HTMLInputElement} campaign */
async function inherit(campaign) {
  const [address, name] = [new URL(form.action), campaign.value];
  address.searchParams.set("campaign", name);
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const [keywords, listed] = [page.getElementById("keywords"), page.getElementById("inherited")];
  if (!keywords || !listed || campaign.value !== name) return;
  document.getElementById("keywords")?.setAttribute("data-keykin-negatives", keywords.dataset.keykinNegatives ?? "");
  document.getElementById("inherited")?.replaceWith(listed);
  // The panel reads the form again at any change.
  form.dispatchEvent(new Event("change"));
}

restoreDraft();
const campaign = form.elements.namedItem("campaign");
if (campaign instanceof HTMLInputElement) {
  const follow = () => inherit(campaign).catch(console.warn);
  campaign.addEventListener("change", follow);
  if (campaign.value !== campaign.defaultValue) void follow();
}
form.addEventListener("input", () => {
  keepDraft();
  outcome.replaceChildren();
});
form.addEventListener("reset", (event) => {
  event.preventDefault();
  sessionStorage.removeItem(draftKey());
  location.replace(location.pathname + location.search);
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.classList.contains("saving")) return;
  form.classList.add("saving");
  await save().catch(() => complain(form.dataset.unreachable));
  form.classList.remove("saving");
});
