// The panel without the extension: the same service runs in the page, with the script tag's token.
// <script type="module" src="BACKEND/embed/keykin.js" data-token="TOKEN" data-profile="URL"></script>

import { start } from "../panel/start.js";
import { createService } from "../service/service.js";

const backend = new URL("../..", import.meta.url).href.replace(/\/$/, "");
const script = /** @type {HTMLScriptElement} */ (document.querySelector('script[src*="embed/keykin.js"]'));

async function run() {
  if (!document.dispatchEvent(new Event("keykin:claim", { cancelable: true }))) {
    document.addEventListener("keykin:release", run, { once: true });
    return;
  }
  document.addEventListener("keykin:claim", (event) => event.preventDefault());

  const service = createService(async () => {
    const logins = script.dataset.token ? [{ token: script.dataset.token }] : [];
    return { backend, logins, active: logins[0] };
  });
  const { profile } = script.dataset;
  await start(
    {
      call: (action, details) =>
        service.call(action, details, location.origin).catch((error) => ({ fault: "down", detail: String(error) })),
      post: (letters) => service.outbox.post(letters),
      // A page renews its short-lived token by setting the attribute again.
      listen: (listener) =>
        new MutationObserver(() => listener("changed")).observe(script, { attributeFilter: ["data-token"] }),
    },
    profile ? [await (await fetch(profile)).json()] : [],
  );
  await service.outbox.flush();
}

void run();
