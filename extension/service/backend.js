/** @import { Fault, Reply } from "../common/types.js" */

/** @typedef {{backend: string, token: string}} Credentials */
/** @typedef {Reply<any> & {status?: number, retryAfter?: number}} Response */

const TIMEOUT_MS = 10_000;

/**
 * One request to the backend. It never throws.
 * @param {Credentials} credentials @param {string} method @param {string} path @param {object} [body]
 * @param {{expecting?: string, keepalive?: boolean}} [options] A success without the key `expecting` is not Keykin's.
 * @returns {Promise<Response>}
 */
export async function request({ backend, token }, method, path, body, { expecting, keepalive } = {}) {
  try {
    const response = await fetch(backend + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      credentials: "omit",
      referrerPolicy: "no-referrer",
      redirect: "error",
      keepalive,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { ok, status, headers } = response;
    const value = await response.json().catch(() => undefined);
    if (ok) return value && (!expecting || expecting in value) ? { value } : { fault: "down" };
    const detail = headers.get("Content-Type")?.startsWith("application/problem+json") ? value?.detail : undefined;
    return { fault: faultOf(status, detail), detail, status, retryAfter: Number(headers.get("Retry-After")) || 0 };
  } catch {
    return { fault: "down" };
  }
}

/** Without problem details, a refusal comes from a proxy, and may pass. @param {number} status @param {string} [detail] @returns {Fault} */
function faultOf(status, detail) {
  if (status === 401) return "unauthorized";
  return detail && [400, 403, 404, 409, 413, 422].includes(status) ? "refused" : "down";
}
