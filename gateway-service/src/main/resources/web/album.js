/** Pictures across a reload. They are too large for a tab's own storage, so all tabs share a database. */

const NAME = "segue-pictures";
const VERSION = 1;
const STORE = "pictures";
/** Nothing tells of a tab that was closed, so its pictures leave by age and by number. */
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MAX_PICTURES = 1000;

/** @type {Promise<IDBDatabase> | null} */
let database = null;

/**
 * @param {string} id
 * @returns {Promise<string | undefined>}
 */
export async function loadPicture(id) {
  return (await transact((store) => store.get(id)))?.url;
}

/**
 * @param {string} id
 * @param {string} url
 */
export async function storePicture(id, url) {
  await transact((store) => store.put({ id, url, storedAt: Date.now() }));
}

/** @param {string} id */
export async function deletePicture(id) {
  await transact((store) => store.delete(id));
}

export async function sweepPictures() {
  const oldestFirst = await transact((store) => store.index("storedAt").getAllKeys());
  const tooOld = IDBKeyRange.upperBound(Date.now() - MAX_AGE_MS);
  const stale = await transact((store) => store.index("storedAt").count(tooOld));
  const leaving = oldestFirst.slice(0, Math.max(stale, oldestFirst.length - MAX_PICTURES));
  await Promise.all(leaving.map((id) => deletePicture(String(id))));
}

/**
 * Settles once the change is made, since a full disk shows only then.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} act
 * @returns {Promise<T>}
 */
async function transact(act) {
  const transaction = (await (database ??= open())).transaction(STORE, "readwrite");
  const request = act(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME, VERSION);
    request.onupgradeneeded = () =>
      request.result.createObjectStore(STORE, { keyPath: "id" }).createIndex("storedAt", "storedAt");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
