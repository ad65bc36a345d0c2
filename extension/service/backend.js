/** @import { Fault, Reply } from "../common/types.js" */

/** @typedef {{backend: string, token: string}} Credentials */
/** @typedef {Reply<any> & {status?: number, retryAfter?: number}} Response */

const TIMEOUT_MS = 10_000;

/**
 * One request to the backend. It never throws.
 * @param {Credentials} credentials @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<Response>}
 */
export async function request({ backend, token }, method, path, body) {
  try {
    const response = await fetch(backend + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      credentials: "omit",
      referrerPolicy: "no-referrer",
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return { value: await response.json() };
    const { status, headers } = response;
    const detail = (await response.json().catch(() => null))?.detail;
    return { fault: faultOf(status, detail), detail, status, retryAfter: Number(headers.get("Retry-After")) || 0 };
  } catch {
    return { fault: "down" };
  }
}

/** @param {number} status @param {string} [detail] @returns {Fault} */
function faultOf(status, detail) {
  if (status === 401) return "unauthorized";
  if ([400, 413, 422].includes(status)) return "refused";
  // Without problem details these come from a proxy or a wrong address, and may pass.
  return [403, 404, 409].includes(status) && detail ? "refused" : "down";
}
