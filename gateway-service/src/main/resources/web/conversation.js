/** The rules of the conversation's entries. None of them needs a connection. */

import { state } from "./state.js";

/** @import { Entry, Photo, Question, Reply } from "./state.js" */

/** Beyond this many, the oldest leave the page. */
const MAX_ENTRIES = 1000;

/** An id that no other tab makes, since tabs store their pictures together. */
export function newId() {
  return `item_${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
}

/**
 * @template {Entry} T
 * @param {T} entry
 */
export function add(entry) {
  state.entries = [...state.entries, entry].slice(-MAX_ENTRIES);
  return entry;
}

/** @param {Entry} entry */
export function remove(entry) {
  state.entries = state.entries.filter((other) => other !== entry);
}

/** @param {string} id */
export function entryOf(id) {
  return state.entries.find((entry) => entry.id === id);
}

export function awaitingQuestions() {
  return state.entries.filter((entry) => entry.kind === "question").filter((question) => question.awaiting);
}

export function liveReplies() {
  return state.entries.filter((entry) => entry.kind === "reply").filter((reply) => reply.phase === "live");
}

/** Spoken questions whose words are not all known yet. */
export function openTurns() {
  return state.entries
    .filter((entry) => entry.kind === "question")
    .filter((question) => question.phase === "speaking" || question.phase === "transcribing");
}

/** Whether an answer is under way or owed, so that there is something to stop. */
export function isAnswering() {
  return liveReplies().length > 0 || awaitingQuestions().length > 0;
}

/**
 * @param {Question} question
 * @param {string} problem
 */
export function leaveUnanswered(question, problem) {
  Object.assign(question, { awaiting: false, problem });
}

/**
 * A question that waits behind a refused picture gets no answer, since the model would make one up.
 * @param {Question | Photo} entry
 * @param {string} problem
 */
export function refuse(entry, problem) {
  entry.phase = "refused";
  if (entry.kind === "question") return leaveUnanswered(entry, problem);
  Object.assign(entry, { url: "", problem });
  awaitingQuestions()
    .filter((question) => state.entries.indexOf(question) > state.entries.indexOf(entry))
    .forEach((question) => leaveUnanswered(question, "Not answered, because a picture before it was refused."));
}

/**
 * A reply that was cut before its first word leaves no trace, and its questions still await their answer.
 * @param {Reply} reply
 * @param {"whole" | "cut"} phase
 * @param {string} [problem]
 */
export function endReply(reply, phase, problem = reply.problem) {
  const heard = phase === "whole" ? reply.text.length : reply.heard;
  Object.assign(reply, { phase, problem, heard, wordStart: heard });
  if (phase === "cut" && !reply.failed && !heardText(reply)) return remove(reply);
  awaitingQuestions()
    .filter((question) => reply.answers.includes(question.id))
    .forEach((question) => (question.awaiting = false));
}

/** @param {Reply} reply */
export function heardText(reply) {
  return reply.text.slice(0, reply.heard).trim();
}
