// Small comforts. Every page works without them.

// Proxies refuse much longer addresses.
const MAX_QUERY_LENGTH = 4000;
const FOLLOW_MS = 700;
const SLOWEST_DOUBLE_CLICK_MS = 1200;

/** @param {HTMLFormElement} form */
function postIfLong(form) {
  const spare = form.querySelector("input[name=csrf]");
  if (!(spare instanceof HTMLInputElement)) return;
  spare.disabled = true;
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  spare.disabled = String(new URLSearchParams(fields)).length <= MAX_QUERY_LENGTH;
  form.method = spare.disabled ? "get" : "post";
}

for (const form of document.forms) {
  if (form.method === "get") form.addEventListener("submit", () => postIfLong(form));
  form.addEventListener("submit", (event) => {
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  form.addEventListener("keydown", (event) => {
    const inLines = event.target instanceof HTMLTextAreaElement;
    if (inLines && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

// A form's answer is a new page, on which another row may lie under the pointer. So the page opens where the last one
// was scrolled to, and a second press at the same spot counts as the rest of a double click.
const lastPress = () => JSON.parse(sessionStorage.getItem("keykin-press") ?? "{}");
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.form?.method !== "post" || button.form.hasAttribute("data-stays")) return;
  const { x, y, time } = lastPress();
  const sameSpot = event.detail > 0 && Math.hypot(event.clientX - x, event.clientY - y) < 6;
  if (sameSpot && Date.now() - time < SLOWEST_DOUBLE_CLICK_MS) return event.preventDefault();
  const scrolled = button.form.hasAttribute("data-in-place") && { path: location.pathname, top: scrollY };
  const press = { x: event.clientX, y: event.clientY, time: Date.now(), scrolled };
  sessionStorage.setItem("keykin-press", JSON.stringify(press));
});
const { scrolled, ...press } = lastPress();
if (scrolled?.path === location.pathname && !document.querySelector("[role=alert]")) scrollTo(0, scrolled.top);
sessionStorage.setItem("keykin-press", JSON.stringify(press));

// There can be too many advertisers to send, so names are fetched as one is typed.
for (const input of document.querySelectorAll("input")) {
  const { list } = input;
  const source = list?.dataset.source;
  if (!source) continue;
  const complete = async () => {
    const search = input.value;
    const answer = await fetch(`${source}?${new URLSearchParams({ search })}`).catch(() => undefined);
    /** @type {string[]} */
    const names = answer?.ok && !answer.redirected ? await answer.json() : [];
    if (search === input.value) list.replaceChildren(...names.map((name) => new Option("", name)));
  };
  for (const type of ["focus", "input"]) input.addEventListener(type, complete);
}

// A part that shows work in progress is fetched again until the work is over. Then the whole page is.
async function follow() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  const answer = await fetch(location.href).catch(() => undefined);
  if (answer) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("[data-live]");
    if (!fresh) return location.reload();
    if (!fresh.isEqualNode(live)) live.replaceChildren(...fresh.childNodes);
  }
  setTimeout(follow, FOLLOW_MS);
}
setTimeout(follow, FOLLOW_MS);

// On a phone the menu scrolls sideways.
const menu = document.querySelector(".side nav");
const here = menu?.querySelector("[aria-current]");
if (menu && here instanceof HTMLElement) menu.scrollLeft = here.offsetLeft - (menu.clientWidth - here.offsetWidth) / 2;

// Browsers offer the clipboard only over TLS or on loopback.
const copy = document.querySelector("[data-copy]");
if (copy instanceof HTMLElement && navigator.clipboard) {
  copy.hidden = false;
  copy.addEventListener("click", async () => {
    const text = document.getElementById(copy.dataset.copy ?? "")?.textContent ?? "";
    copy.textContent = await navigator.clipboard.writeText(text).then(
      () => copy.dataset.done ?? "",
      () => copy.dataset.failed ?? "",
    );
  });
}

// Reloading must not send the form again and make a second token.
if (document.querySelector("[data-shown-once]")) history.replaceState(null, "");

// Pointing at a keyword lights it up wherever else it stands.
const keywords = [...document.querySelectorAll("[data-keyword]")];
document.addEventListener("pointerover", ({ target }) => {
  const pointed = target instanceof Element && target.closest("[data-keyword]")?.getAttribute("data-keyword");
  for (const element of keywords) element.classList.toggle("lit", element.getAttribute("data-keyword") === pointed);
});
