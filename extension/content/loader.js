// A content script cannot be a module, so this one imports the panel, and only on a granted site.

(async () => {
  // Whoever cancels this event runs the page's one panel. content/embed.js plays by the same rule.
  if (!document.dispatchEvent(new Event("keykin:claim", { cancelable: true }))) return;
  const claim = new AbortController();
  document.addEventListener("keykin:claim", (event) => event.preventDefault(), { signal: claim.signal });

  const ask = () => chrome.runtime.sendMessage({ action: "granted" });
  // A worker that is just stopping drops the first message.
  const { value: granted } = await ask().catch(ask);
  if (granted) {
    await import(chrome.runtime.getURL("content/extension.js"));
  } else {
    claim.abort();
    document.dispatchEvent(new Event("keykin:release"));
  }
})();
