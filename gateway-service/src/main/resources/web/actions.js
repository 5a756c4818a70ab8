/** What the user can do. Each changes the state, and leaves the rest to its followers. */

import { cancelReply, disconnect } from "./connection.js";
import { add, awaitingQuestions, leaveUnanswered, newId } from "./conversation.js";
import { refresh } from "./gateway.js";
import { cutRecitals } from "./recital.js";
import { notify, state } from "./state.js";
import { isSpeechWaiting } from "./status.js";
import { tape } from "./tape.js";

/** Far more than a session's history holds, and a fiftieth of what a tab can store. */
const MAX_MESSAGE_CHARS = 100_000;

/** Interrupts the reply. A question that it had not begun to answer is answered together with this one. */
export function send() {
  const text = state.draft;
  if (!text.trim()) return;
  if (text.length > MAX_MESSAGE_CHARS) return notify(`A message has at most ${MAX_MESSAGE_CHARS} characters.`);
  interrupt();
  add({ kind: "question", id: newId(), text, awaiting: true, phase: "unsent" });
  state.draft = "";
}

export function stop() {
  interrupt();
  if (isSpeechWaiting()) tape.dropBefore(tape.end);
  awaitingQuestions().forEach((question) => leaveUnanswered(question, "Stopped before an answer."));
}

export function startAfresh() {
  cutRecitals();
  disconnect();
  tape.dropBefore(tape.end);
  state.entries = [];
}

/**
 * The conversation goes on with the new pipeline, which decides for itself how much of it to keep.
 * @param {string} name
 */
export function choosePipeline(name) {
  Object.assign(state.settings, { pipeline: name, voice: "" });
  state.gateway.voices = null;
  for (const entry of state.entries) entry.forgotten &&= entry.kind === "photo" && !entry.url;
  void refresh();
}

/** @param {string} key */
export function useKey(key) {
  state.key = key.trim();
  disconnect();
  void refresh();
}

function interrupt() {
  cutRecitals();
  cancelReply();
}
