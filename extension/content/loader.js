// A content script cannot be a module, so this one imports the panel, and only on a granted site.

(async () => {
  // Whoever cancels this event runs the page's one panel. content/embed.js plays by the same rule.
  if (!document.dispatchEvent(new Event("keykin:claim", { cancelable: true }))) return;
  const claim = new AbortController();
  document.addEventListener("keykin:claim", (event) => event.preventDefault(), { signal: claim.signal });

  // Someone may start typing before the panel has loaded. It needs to know what the field held before that.
  /** @type {WeakMap<EventTarget, string>} */
  const untouched = new WeakMap();
  /** @param {Event} event */
  const note = ({ target }) => {
    const isText =
      target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
    if (isText && !untouched.has(target)) untouched.set(target, target.value);
  };
  addEventListener("beforeinput", note, true);

  const ask = () => chrome.runtime.sendMessage({ action: "granted" });
  // A worker that is just stopping drops the first message.
  const { value: granted } = await ask().catch(ask);
  // If the site is granted later, the worker runs this script again.
  const release = () => {
    claim.abort();
    document.dispatchEvent(new Event("keykin:release"));
  };
  const panel = granted && (await import(chrome.runtime.getURL("content/extension.js")));
  if (panel && !document.body && document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  // Such a page, as the workspace is, knows better than the extension whose ad it shows.
  if (panel && !document.querySelector('script[src*="embed/keykin.js"][data-exclusive]')) await panel.run(untouched, release);
  else release();
  removeEventListener("beforeinput", note, true);
})();
