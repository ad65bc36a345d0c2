// IndexedDB, as promises. In the extension it belongs to the extension's origin, out of every page's reach.

/** @type {Promise<IDBDatabase> | undefined} */
let connection;

/** @returns {Promise<IDBDatabase>} */
function connect() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("keykin", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("outbox", { keyPath: "position", autoIncrement: true });
      request.result.createObjectStore("notes");
    };
    request.onsuccess = () => {
      request.result.onclose = () => (connection = undefined);
      resolve(request.result);
    };
    request.onerror = () => reject(request.error);
  });
}

/**
 * Runs one transaction, and gives the result of the request that `work` returns once it is committed.
 * @param {"outbox" | "notes"} name
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest | void} work
 * @returns {Promise<any>}
 */
export async function transact(name, mode, work) {
  const transaction = (await (connection ??= connect())).transaction(name, mode);
  const request = work(transaction.objectStore(name));
  // Committing now, rather than after the requests report back, lets a write outlive a closing page.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string} key */
export const recall = (key) => transact("notes", "readonly", (store) => store.get(key));

/** @param {string} key @param {unknown} value Undefined forgets it. */
export const remember = (key, value) =>
  transact("notes", "readwrite", (store) => (value === undefined ? store.delete(key) : store.put(value, key)));
