// Tick boxes, dropping files, and starting a download.

for (const all of document.querySelectorAll("[data-ticks-all]")) {
  if (!(all instanceof HTMLInputElement && all.form)) continue;
  const { form } = all;
  const boxes = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name=row]")]);
  const update = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked > 0 && ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    form.querySelector("[data-needs-ticks]")?.toggleAttribute("disabled", !ticked);
    form.querySelector("[data-tick-count]")?.replaceChildren(ticked ? `(${ticked})` : "");
  };
  form.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    update();
  });
  form.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || target.closest("a, input") || getSelection()?.type === "Range") return;
    boxes.find((box) => box.closest("tr") === target.closest("tr"))?.click();
  });
  addEventListener("pageshow", update);
}

const chooser = document.querySelector(".drop [type=file]");
if (chooser instanceof HTMLInputElement && chooser.form) {
  const { form } = chooser;
  const send = () => {
    const size = [...(chooser.files ?? [])].reduce((sum, file) => sum + file.size, 0);
    // Said here, since a proxy would answer with a page of its own, and only once all had been sent.
    chooser.setCustomValidity(size > Number(chooser.dataset.most) ? (chooser.dataset.tooLarge ?? "") : "");
    form.classList.toggle("sending", form.reportValidity());
    form.requestSubmit();
  };
  chooser.addEventListener("change", send);
  addEventListener("pageshow", () => form.classList.remove("sending"));
  // Anywhere on the page: a file that missed the box would replace it.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      const files = event instanceof DragEvent && event.dataTransfer?.types.includes("Files") && event.dataTransfer.files;
      if (!files) return;
      event.preventDefault();
      form.classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      chooser.files = files;
      send();
    });
  }
}

const download = document.querySelector("[data-starts]");
const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (download instanceof HTMLElement && visit?.type === "navigate") download.click();
