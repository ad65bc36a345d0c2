// Small comforts. Every page works without them.

// Proxies refuse much longer addresses.
const MAX_QUERY_LENGTH = 4000;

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
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  });
  form.addEventListener("keydown", (event) => {
    const inLines = event.target instanceof HTMLTextAreaElement;
    if (inLines && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

// Browsers offer the clipboard only over TLS or on loopback.
const copy = document.querySelector("[data-copy]");
if (copy instanceof HTMLElement && navigator.clipboard) {
  copy.hidden = false;
  copy.addEventListener("click", async () => {
    const text = document.getElementById(copy.dataset.copy ?? "")?.textContent ?? "";
    copy.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Select it and copy by hand",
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
