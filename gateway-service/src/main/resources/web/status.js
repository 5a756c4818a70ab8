/** The state in words. */

import { isAnswering, liveReplies, openTurns } from "./conversation.js";
import { state } from "./state.js";
import { tape } from "./tape.js";

/** What is going on. What keeps the page from working comes first. */
export function activity() {
  return trouble() || conversing() || waiting();
}

/** Why nothing reaches the gateway, or empty. */
export function trouble() {
  const { gateway, link } = state;
  if (gateway.phase === "locked") return "Locked";
  if (gateway.phase === "offline") return "Offline";
  if (gateway.phase === "silent" || link.phase === "silent") return "No answer";
  if (gateway.phase === "unknown") return "Connecting";
  if (link.phase === "resting" || (link.phase === "opening" && link.problem)) return "Reconnecting";
  return "";
}

/** The longer form of `trouble`, and what is wrong with a mesh that still serves. The key's form tells of a lock. */
export function advice() {
  const { gateway, link } = state;
  if (gateway.phase === "locked") return "";
  const problem = gateway.problem || (link.phase === "silent" ? "The gateway is not answering." : link.problem);
  return problem && isSpeechWaiting() ? `${problem} Your last minute of speech will be sent.` : problem;
}

export function isSpeechWaiting() {
  return Boolean(trouble()) && tape.hasSound;
}

function conversing() {
  const spoken = liveReplies().filter((reply) => reply.spoken && reply.text);
  if (openTurns().some((turn) => turn.phase === "speaking")) return "Hearing you";
  if (spoken.length && state.soundBlocked) return "Click for sound";
  if (liveReplies().some((reply) => reply.heard > 0)) {
    return spoken.length && !state.settings.muted ? "Speaking" : "Replying";
  }
  return isAnswering() ? "Thinking" : "";
}

function waiting() {
  if (state.microphone === "asking") return "Allow the microphone";
  if (state.camera === "asking") return "Allow the camera";
  if (state.microphone === "paused") return "Microphone muted";
  if (state.gateway.phase === "unready") return "Not ready";
  if (state.microphone === "on") return state.link.phase === "open" ? "Listening" : "Connecting";
  return "Ready";
}
