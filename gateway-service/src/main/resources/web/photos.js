/** Takes each file from its place in the conversation to where it can be sent, or is refused with the cause. */

import { add, newId, refuse } from "./conversation.js";
import { request } from "./gateway.js";
import { isPassing } from "./link.js";
import { readPicture } from "./pictures.js";
import { changed, isReachable, notify, pipeline, state } from "./state.js";

/** @import { Photo } from "./state.js" */

/** As many as a history holds by default. */
const MAX_AT_ONCE = 16;
/** The vision stage's default limit, which in base64 still fits one WebSocket message. */
const MAX_FILE_BYTES = 32 << 20;
/** Of all the conversation's data URLs. */
const MAX_HELD_BYTES = 64 << 20;
const CHECK_TIMEOUT_MS = 60_000;
const CHECK_AGAIN_MS = 2000;

let isChecking = false;

/** @param {File[]} files */
export async function addPhotos(files) {
  if (files.length > MAX_AT_ONCE) return notify(`Add at most ${MAX_AT_ONCE} pictures at a time.`);
  const photos = files.map(({ name }) =>
    add({ kind: "photo", id: newId(), name, url: "", drawable: false, phase: "reading" }),
  );
  // One at a time, since a decoded photo takes tens of megabytes.
  for (const [index, photo] of photos.entries()) {
    await read(photo, files[index]).catch((error) => refuse(photo, error.message));
    changed();
  }
}

/**
 * Asks the gateway about the first picture that the browser could not draw. A session would take it unread, and later
 * drop it together with every sound picture that came beside it.
 */
export function checkPhotos() {
  const photo = state.entries.filter((entry) => entry.kind === "photo").find((each) => each.phase === "unchecked");
  if (!photo || isChecking || !isReachable()) return;
  isChecking = true;
  const next = () => {
    isChecking = false;
    changed();
  };
  check(photo).then(next, () => setTimeout(next, CHECK_AGAIN_MS));
}

/**
 * @param {Photo} photo
 * @param {File} file
 */
async function read(photo, file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`It is over ${MAX_FILE_BYTES >> 20} MiB.`);
  const { url, drawable } = await readPicture(file);
  const held = state.entries.reduce((bytes, entry) => bytes + (entry.kind === "photo" ? entry.url.length : 0), 0);
  if (held + url.length > MAX_HELD_BYTES) {
    throw new Error(`A conversation holds ${MAX_HELD_BYTES >> 20} MiB of pictures. Begin a new one.`);
  }
  Object.assign(photo, { url, drawable, phase: drawable ? "unsent" : "unchecked" });
}

/**
 * Rejects if there is no verdict yet.
 * @param {Photo} photo
 */
async function check(photo) {
  const messages = [{ role: "user", content: [{ type: "image_url", image_url: { url: photo.url } }] }];
  const body = { model: pipeline(), messages, max_tokens: 1 };
  const { error } = await request("v1/chat/completions", CHECK_TIMEOUT_MS, body);
  if (!error) photo.phase = "unsent";
  else if (isPassing(error)) throw new Error(error.message);
  else refuse(photo, error.message);
}
