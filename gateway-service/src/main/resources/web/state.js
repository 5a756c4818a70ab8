/**
 * All that the page knows. Whoever alters it calls `changed`, and the rest follows from it: what the gateway is sent,
 * what is stored, and what is drawn.
 */

/**
 * @typedef {object} Common
 * @property {string} id
 * @property {string} [problem] Why it was refused, failed or fell short.
 * @property {boolean} [forgotten] Whether it has left the assistant's history.
 *
 * @typedef {Common & {kind: "question", text: string, awaiting: boolean,
 *   phase: "speaking" | "transcribing" | "unsent" | "sent" | "refused"}} Question
 *   It is `awaiting` until some of an answer has been heard, or the user stops that.
 *
 * @typedef {Common & {kind: "photo", name: string, url: string, drawable: boolean,
 *   phase: "reading" | "unchecked" | "unsent" | "sent" | "refused"}} Photo
 *   Its `url` holds its data, and is empty while it is read, and once it is refused or lost.
 *
 * @typedef {Common & {kind: "reply", text: string, spoken: boolean, wordStart: number, heard: number,
 *   answers: string[], failed?: boolean, times?: import("./timeline.js").Times, phase: "live" | "whole" | "cut"}} Reply
 *   Its text has been heard up to `heard`, and the word being said begins at `wordStart`. It `answers` those questions.
 *
 * @typedef {Question | Photo | Reply} Entry
 * @typedef {"off" | "asking" | "on" | "paused"} DevicePhase
 * @typedef {{pipeline: string, voice: string, speed: number, instructions: string, muted: boolean}} Settings
 */

export const state = {
  /** @type {Entry[]} Oldest first. */
  entries: [],
  draft: "",
  /** @type {Settings} */
  settings: { pipeline: "", voice: "", speed: 1, instructions: "", muted: false },
  key: "",
  /** What the latest look at the gateway found. */
  gateway: {
    /** @type {"unknown" | "ready" | "unready" | "locked" | "silent" | "offline"} */
    phase: "unknown",
    problem: "",
    /** @type {import("./mesh.js").Mesh | null} As it was last seen. */
    mesh: null,
    /** @type {string[] | null} The chosen pipeline's, if they are known. */
    voices: null,
  },
  /** The live session's socket. */
  link: {
    /** @type {"closed" | "opening" | "open" | "silent" | "resting"} */
    phase: "closed",
    problem: "",
  },
  /** @type {DevicePhase} */
  microphone: "off",
  /** The microphone's loudness, from 0 to 1. */
  level: 0,
  /** @type {DevicePhase} */
  camera: "off",
  /** The camera's latest frame, until it is sent. */
  frame: "",
  /** Whether the browser holds sound back until a click or a key. */
  soundBlocked: false,
  /** A fault that belongs to no entry. */
  notice: "",
};

/** @type {(() => void)[]} */
const followers = [];
let due = false;

/**
 * Followers run in the order in which they came, so one may alter the state for those after it.
 * @param {() => void} follower
 */
export function follow(follower) {
  followers.push(follower);
}

/** Has the followers run once the current task is done, however often it is called in that task. */
export function changed() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    followers.forEach((follower) => follower());
  });
}

/** @param {string} notice */
export function notify(notice) {
  state.notice = notice;
  changed();
}

/** The pipeline in use: the chosen one if the gateway has it, and otherwise its first. */
export function pipeline() {
  return among(state.gateway.mesh?.pipelines, state.settings.pipeline);
}

/** As `pipeline`. */
export function voice() {
  return among(state.gateway.voices, state.settings.voice);
}

/** Whether the gateway answers, and takes the key. */
export function isReachable() {
  return state.gateway.phase === "ready" || state.gateway.phase === "unready";
}

/**
 * @param {string[] | null | undefined} offered
 * @param {string} chosen
 */
function among(offered, chosen) {
  return !offered || offered.includes(chosen) ? chosen : (offered[0] ?? "");
}
