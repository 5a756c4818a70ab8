/** What outlives a reload. The conversation, the draft and the key are the tab's, and the settings the browser's. */

import { deletePicture, loadPicture, storePicture, sweepPictures } from "./album.js";
import { endReply, liveReplies, openTurns, refuse, remove } from "./conversation.js";
import { notify, state } from "./state.js";

/** @import { Entry, Photo } from "./state.js" */

/** A name ends in its format's version, so that a page never reads or overwrites what another version wrote. */
const CONVERSATION = "segue-conversation-1";
const SETTINGS = "segue-settings-1";
const KEY = "segue-key";

/** @type {Map<string, string>} What this page last read or wrote under each name. */
const written = new Map();
/** @type {Set<string>} The photos that are in the album. */
let stored = new Set();
let hasWarned = false;

/** Everything but the pictures. What was under way at the reload is ended as far as it got. */
export function restore() {
  try {
    state.key = sessionStorage.getItem(KEY) ?? "";
    state.settings = { ...state.settings, ...JSON.parse(localStorage.getItem(SETTINGS) ?? "{}") };
    written.set(SETTINGS, JSON.stringify(state.settings));
    const { entries = [], draft = "" } = JSON.parse(sessionStorage.getItem(CONVERSATION) ?? "{}");
    if (!entries.every(isEntry)) throw new TypeError("An entry is damaged");
    Object.assign(state, { entries, draft });
  } catch {
    notify("What this page had stored could not be read.");
  }
  liveReplies().forEach((reply) => endReply(reply, "cut", "The page was reloaded before the reply ended."));
  for (const turn of openTurns()) {
    if (turn.text) Object.assign(turn, { phase: "sent", problem: "A reload cut this short." });
    else remove(turn);
  }
}

/** Call it right after `restore`, and wait for it before anything is sent or stored. */
export async function restorePictures() {
  for (const photo of photos().filter((each) => each.phase !== "refused")) {
    photo.url = (await loadPicture(photo.id).catch(() => "")) ?? "";
    if (photo.url) stored.add(photo.id);
    else if (photo.phase === "sent") Object.assign(photo, { forgotten: true, problem: "The browser has lost it." });
    else refuse(photo, "The page was reloaded before it was sent.");
  }
  sweepPictures().catch(() => {});
}

export function store() {
  const entries = state.entries.map((entry) => (entry.kind === "photo" ? { ...entry, url: "" } : entry));
  try {
    write(sessionStorage, KEY, state.key);
    write(localStorage, SETTINGS, JSON.stringify(state.settings));
    write(sessionStorage, CONVERSATION, JSON.stringify({ entries, draft: state.draft }));
  } catch {
    warn();
  }
}

export function storePictures() {
  const held = photos().filter((photo) => photo.url);
  const before = stored;
  stored = new Set(held.map((photo) => photo.id));
  held.filter((photo) => !before.has(photo.id)).forEach((photo) => storePicture(photo.id, photo.url).catch(warn));
  [...before].filter((id) => !stored.has(id)).forEach((id) => deletePicture(id).catch(warn));
}

/**
 * @param {Storage} storage
 * @param {string} name
 * @param {string} value
 */
function write(storage, name, value) {
  if (written.get(name) === value) return;
  storage.setItem(name, value);
  written.set(name, value);
}

function warn() {
  if (!hasWarned) notify("The browser cannot store this conversation. Save it before you reload.");
  hasWarned = true;
}

/** @returns {Photo[]} */
function photos() {
  return state.entries.filter((entry) => entry.kind === "photo");
}

/** @param {Entry} entry */
function isEntry(entry) {
  if (entry.kind === "reply" && !Array.isArray(entry.answers)) return false;
  return typeof (entry.kind === "photo" ? entry.url : entry.text) === "string";
}
