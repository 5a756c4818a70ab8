/** Draws the entries. Each keeps its elements, so that a selection and a screen reader keep their place. */

import { make, write } from "./dom.js";
import { timeline } from "./timeline.js";

/**
 * @import { Entry, Photo, Question, Reply } from "./state.js"
 * @typedef {{element: HTMLElement, note: HTMLElement, draw: () => void, drawn?: unknown[]}} View
 */

/** @type {WeakMap<Entry, View>} */
const views = new WeakMap();

/**
 * @param {HTMLElement} log
 * @param {Entry[]} entries
 * @param {boolean} isCutOff Whether what is unsent has to wait for the gateway.
 */
export function drawLog(log, entries, isCutOff) {
  const elements = entries.map((entry) => drawEntry(entry, isCutOff));
  const kept = new Set(elements);
  [...log.children].filter((child) => !kept.has(/** @type {HTMLElement} */ (child))).forEach((child) => child.remove());
  // Entries are added only at the end.
  log.append(...elements.slice(log.childElementCount));
}

/**
 * @param {Entry} entry
 * @param {boolean} isCutOff
 */
function drawEntry(entry, isCutOff) {
  const view = views.get(entry) ?? viewOf(entry);
  views.set(entry, view);
  const values = [isCutOff, ...Object.values(entry)];
  if (values.some((value, index) => value !== view.drawn?.[index])) {
    view.drawn = values;
    view.element.className = `entry ${entry.kind} ${entry.phase}${entry.forgotten ? " forgotten" : ""}`;
    view.element.ariaBusy = String(["live", "speaking", "transcribing"].includes(entry.phase));
    write(view.note, noteOn(entry, isCutOff));
    view.draw();
  }
  return view.element;
}

/**
 * @param {Entry} entry
 * @param {boolean} isCutOff
 */
function noteOn(entry, isCutOff) {
  if (entry.phase === "refused") return `Not sent. ${entry.problem}`;
  const waits = isCutOff && (entry.phase === "unsent" || entry.phase === "unchecked");
  const notes = [waits && "Not sent yet.", entry.problem, entry.forgotten && "The assistant no longer remembers this."];
  return notes.filter(Boolean).join(" ");
}

/**
 * @param {Entry} entry
 * @returns {View}
 */
function viewOf(entry) {
  const note = make("p", "note");
  if (entry.kind === "reply") return replyView(entry, note);
  return entry.kind === "photo" ? photoView(entry, note) : questionView(entry, note);
}

/**
 * @param {Question} question
 * @param {HTMLElement} note
 */
function questionView(question, note) {
  const bubble = make("p", "bubble");
  return { element: make("div", "", bubble, note), note, draw: () => write(bubble, question.text) };
}

/**
 * A picture that cannot be drawn is shown by its name.
 * @param {Photo} photo
 * @param {HTMLElement} note
 */
function photoView(photo, note) {
  const image = Object.assign(make("img", ""), { alt: `Your photo, ${photo.name}` });
  const name = make("p", "bubble", photo.name);
  const element = make("div", "", name, note);
  const draw = () => {
    const shown = photo.drawable && photo.url ? image : name;
    if (shown === image && !image.src) image.src = photo.url;
    if (element.firstChild !== shown) element.firstChild?.replaceWith(shown);
  };
  return { element, note, draw };
}

/**
 * What has been said, the word being said, and what is ahead.
 * @param {Reply} reply
 * @param {HTMLElement} note
 */
function replyView(reply, note) {
  const parts = [make("span", "said"), make("mark", ""), make("span", "ahead")];
  const element = make("article", "", make("div", "", make("p", "words", ...parts), note));
  const draw = () => {
    const { text, wordStart, heard } = reply;
    const start = text.length - text.trimStart().length;
    const edges = [start, Math.max(start, wordStart), Math.max(start, heard), text.length];
    parts.forEach((part, index) => write(part, text.slice(edges[index], edges[index + 1])));
    element.classList.toggle("failed", Boolean(reply.failed));
    if (reply.times && element.childElementCount === 1) element.append(timeline(reply.times));
  };
  return { element, note, draw };
}
