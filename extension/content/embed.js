// The panel without the extension: the same service runs in the page, with the script tag's token.
// <script type="module" src="BACKEND/embed/keykin.js" data-token="TOKEN" data-profile="URL"></script>

import { start } from "../panel/start.js";
import { bequeath, isUnchecked, tokenId } from "../service/accounts.js";
import { recall, remember } from "../service/database.js";
import { createService } from "../service/service.js";

/** @import { Login } from "../service/accounts.js" */

const UNCHECKED_KEPT = 50;
const PROFILE_TIMEOUT_MS = 5000;

const backend = new URL("../..", import.meta.url).href.replace(/\/$/, "");
const script = /** @type {HTMLScriptElement} */ (document.querySelector('script[src*="embed/keykin.js"]'));

/** This page's tokens, the newest last, after those of earlier pages whose owner is still unknown. @type {Login[]} */
let logins = [];

/** Another tab or a later page may have to ask whose work was done under a token, so it is kept until that is known. */
async function updateLogins() {
  const { token } = script.dataset;
  /** @type {Login[]} */
  const all = [...((await recall("unchecked")) ?? []), ...logins, ...(token ? [{ token }] : [])];
  logins = [...new Map(all.map((login) => [login.token, login])).values()];
  const unchecked = await Promise.all(logins.map(isUnchecked));
  await remember("unchecked", logins.filter((_, index) => unchecked[index]).slice(-UNCHECKED_KEPT));
}

/** @param {string} [account] Its work is the present token's too, should its own token prove dead. */
function sameUser(account) {
  if (account && script.dataset.token) void bequeath(account, tokenId(script.dataset.token));
}

async function readProfile() {
  const address = script.dataset.profile;
  if (!address) return {};
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(PROFILE_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const profile = await response.json();
    if (typeof profile?.field !== "string") throw new Error("it has no `field`");
    document.querySelector(profile.field);
    return { profile };
  } catch (error) {
    const profileFault = `${address}: ${/** @type {Error} */ (error).message}`;
    console.error("Keykin cannot use its profile.", profileFault);
    return { profileFault };
  }
}

async function run() {
  if (!document.dispatchEvent(new Event("keykin:claim", { cancelable: true }))) {
    document.addEventListener("keykin:release", run, { once: true });
    return;
  }
  document.addEventListener("keykin:claim", (event) => event.preventDefault());

  const [profile] = await Promise.all([readProfile(), updateLogins()]);
  const service = createService(async () => ({
    backend,
    logins,
    active: logins.find(({ token }) => token === script.dataset.token),
  }));
  await start(
    {
      async call(action, details) {
        try {
          const reply = await service.call(action, details, location.origin);
          if (action === "check") await updateLogins();
          return reply;
        } catch (error) {
          return { fault: "down", detail: String(error) };
        }
      },
      post: (letters) => service.outbox.post(letters),
      leave: () => void service.outbox.sendAhead(),
      sameUser,
      // A page renews its short-lived token by setting the attribute again.
      listen(listener) {
        const renewed = async (/** @type {MutationRecord[]} */ records) => {
          for (const { oldValue } of records) if (oldValue) sameUser(tokenId(oldValue));
          await updateLogins();
          listener("changed");
        };
        new MutationObserver(renewed).observe(script, { attributeFilter: ["data-token"], attributeOldValue: true });
      },
    },
    profile,
  );
  await service.outbox.flush();
}

void run();
