/** Watches the gateway over HTTP: whether it answers, whether it takes the key, and what it offers. */

import { changed, isReachable, pipeline, state } from "./state.js";

/** @typedef {Partial<typeof state.gateway>} Findings */

const POLL_MS = 1000;
const TIMEOUT_MS = 3000;
const NOT_IN_A_HEADER = /[^\x20-\x7e\xa0-\xff]/;

/** Counts the looks, so that a slow one cannot overwrite a later one. */
let looks = 0;
/** @type {{circumstances: string, voices: string[] | null} | null} */
let listed = null;

/** Runs for as long as the page does. A hidden tab looks only while it waits to connect. */
export async function watchGateway() {
  if (!document.hidden || state.link.phase === "resting") await refresh();
  setTimeout(watchGateway, POLL_MS);
}

export async function refresh() {
  const look = ++looks;
  const found = await survey().catch(unreachable);
  if (look !== looks) return;
  Object.assign(state.gateway, found);
  changed();
}

/**
 * The body of the gateway's answer, which has an `error` if it is a refusal. Rejects if no such answer comes.
 * @param {string} path
 * @param {number} timeoutMs
 * @param {object} [body]
 */
export async function request(path, timeoutMs, body) {
  const response = await fetch(path, {
    headers: { "Content-Type": "application/json", ...(state.key && { Authorization: `Bearer ${state.key}` }) },
    signal: AbortSignal.timeout(timeoutMs),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  const answer = await response.json();
  if (!response.ok && !answer.error?.message) throw new TypeError(`Something else answered, with ${response.status}`);
  return answer;
}

/** @returns {Promise<Findings>} */
async function survey() {
  if (NOT_IN_A_HEADER.test(state.key)) {
    return { phase: "locked", problem: "That key has a character that a browser cannot send. Check it." };
  }
  const mesh = await request("segue/status", TIMEOUT_MS);
  if (mesh.error?.code === "unauthenticated") {
    const problem = state.key ? "The gateway refused that API key." : "This gateway needs its API key.";
    return { phase: "locked", problem };
  }
  if (mesh.error) return { phase: "offline", problem: mesh.error.message };
  const { error } = await request("health", TIMEOUT_MS);
  const problem = error ? `The mesh is not ready. ${error.message}` : "";
  return { phase: error ? "unready" : "ready", problem, mesh, voices: await voices(mesh, !error) };
}

/**
 * Asks again only when the answer may have changed, since the gateway logs each refusal.
 * @param {import("./mesh.js").Mesh} mesh
 * @param {boolean} isReady
 */
async function voices(mesh, isReady) {
  const model = pipeline();
  const circumstances = JSON.stringify([model, isReady, mesh.stages.map((replica) => replica.state)]);
  if (listed?.circumstances !== circumstances || !isReachable()) {
    const answer = await request(`v1/audio/voices?${new URLSearchParams({ model })}`, TIMEOUT_MS);
    listed = { circumstances, voices: answer.voices?.map((/** @type {{id: string}} */ each) => each.id) ?? null };
  }
  return listed.voices;
}

/**
 * @param {Error} cause
 * @returns {Findings}
 */
function unreachable(cause) {
  return cause.name === "TimeoutError"
    ? { phase: "silent", problem: "The gateway is not answering." }
    : { phase: "offline", problem: "The gateway cannot be reached. Is `segue up` running?" };
}
