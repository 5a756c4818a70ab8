/** Keeps a session open while the page needs one. However one ends, the next is built from the state alone. */

import { isAnswering, openTurns } from "./conversation.js";
import { refresh } from "./gateway.js";
import { Session } from "./session.js";
import { changed, isReachable, pipeline, state } from "./state.js";
import { tape } from "./tape.js";

const PING_MS = 1000;
/** A gateway on a busy laptop can take a second or two. */
const SILENT_MS = 3000;
/** A gateway holds a session's commands for up to this long while its transcriber restarts. */
const GIVE_UP_MS = 30_000;
const FIRST_REST_MS = 250;
const MAX_REST_MS = 8000;
/** A session that lasted this long was sound, and its end is no reason to wait longer for the next. */
const SOUND_MS = 10_000;

/** @type {Session | null} */
let session = null;
let openedMs = 0;
let restMs = FIRST_REST_MS;
/** @type {number | null} */
let rest = null;

// An idle session is left to expire, so that a forgotten tab holds none of the gateway's places.
setInterval(() => {
  if (!session) return;
  if (isNeeded()) session.ping();
  if (session.silentMs >= GIVE_UP_MS) ended("The gateway stopped answering.");
  changed();
}, PING_MS);

/** Brings the gateway up to date with the state. */
export function synchronize() {
  if (session && session.pipeline !== pipeline()) disconnect();
  if (!session && rest === null && isNeeded() && isReachable()) {
    session = new Session(ended);
    openedMs = performance.now();
  }
  session?.synchronize();
  state.link.phase = phase();
  if (!isNeeded() || session?.isOpen) state.link.problem = "";
}

/** Stops whatever reply the gateway is making, or is about to. */
export function cancelReply() {
  session?.cancelReply();
}

export function disconnect() {
  session?.close();
  session = null;
}

function isNeeded() {
  const hasUnsent = state.entries.some((entry) => entry.phase === "unsent") || tape.hasSound;
  return state.microphone === "on" || state.camera === "on" || hasUnsent || isAnswering() || openTurns().length > 0;
}

function phase() {
  if (!session) return isNeeded() ? "resting" : "closed";
  if (session.silentMs >= SILENT_MS) return "silent";
  return session.isOpen ? "open" : "opening";
}

/** @param {string} problem */
function ended(problem) {
  disconnect();
  state.link.problem = problem;
  restMs = performance.now() - openedMs >= SOUND_MS ? FIRST_REST_MS : Math.min(MAX_REST_MS, 2 * restMs);
  // At random, so that all the pages of a gateway that is replaced do not come back at once.
  rest = setTimeout(() => {
    rest = null;
    changed();
  }, restMs * (0.5 + Math.random() / 2));
  void refresh();
  changed();
}
