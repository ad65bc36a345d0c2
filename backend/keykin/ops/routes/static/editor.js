// The pretend platform's own behaviour: a preview and a confirmation. It knows nothing of the panel.

const form = /** @type {HTMLFormElement} */ (document.getElementById("keykin-demo"));
const outcome = /** @type {HTMLElement} */ (document.getElementById("outcome"));
const previews = new Map([...form.querySelectorAll("[data-shows]")].map((element) => [element, element.textContent]));
const adId = `demo-${Date.now().toString(36)}`;

form.addEventListener("input", () => {
  const values = new FormData(form);
  for (const [element, example] of previews) {
    const value = String(values.get(element.getAttribute("data-shows") ?? ""));
    element.textContent = value.replace(/^https?:\/\//, "") || example;
  }
  outcome.replaceChildren();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const another = Object.assign(document.createElement("a"), { href: "./", textContent: "Start another" });
  const confirmation = document.createElement("p");
  confirmation.dataset.publishedAd = adId;
  confirmation.append(`“${new FormData(form).get("campaign")}” is published. `, another);
  outcome.replaceChildren(confirmation);
});
