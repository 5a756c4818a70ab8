import { add, endReply, newId } from "./conversation.js";
import { Playback } from "./speaker.js";

/** @import { Reply } from "./state.js" */

/** @type {Set<Recital>} Those of live replies, oldest first: two while an answer waits behind a greeting. */
const live = new Set();

/** Moves every live reply to its playhead. */
export function advanceRecitals() {
  live.forEach((recital) => recital.advance());
}

/** Falls silent, and keeps of each live reply what was heard. */
export function cutRecitals() {
  live.forEach((recital) => recital.cut());
}

/** One reply as it arrives and is played. It can outlive its session, once all of it has come. */
export class Recital {
  /** @type {Reply} */
  reply;
  playedMs = 0;
  /** @type {Playback} */
  #playback;
  /** @type {{start: number, end: number, startMs: number}[]} */
  #words = [];
  #isComplete = false;

  /**
   * Adds its reply to the conversation.
   * @param {boolean} spoken
   * @param {string[]} answers
   */
  constructor(spoken, answers) {
    this.reply = add({ kind: "reply", id: newId(), text: "", spoken, wordStart: 0, heard: 0, answers, phase: "live" });
    const before = [...live].at(-1);
    this.#playback = new Playback(before ? before.#playback : null);
    live.add(this);
  }

  /** @param {string} delta */
  write(delta) {
    const reply = this.reply;
    reply.text += delta;
    if (!reply.spoken) reply.heard = reply.wordStart = reply.text.length;
  }

  /** @param {{text_start: number, text_end: number, start_ms: number}[]} words Placed in code points. */
  time(words) {
    const points = [...this.reply.text];
    const place = (/** @type {number} */ count) => points.slice(0, count).join("").length;
    for (const word of words) {
      this.#words.push({ start: place(word.text_start), end: place(word.text_end), startMs: word.start_ms });
    }
  }

  /** @param {Int16Array} pcm */
  play(pcm) {
    if (live.has(this)) this.#playback.add(pcm);
  }

  /** Says that nothing more will come. */
  complete() {
    this.#isComplete = true;
  }

  advance() {
    if (this.reply.spoken) this.#followPlayhead();
    if (this.#isComplete && !this.#playback.isPlaying) this.#end(this.reply.failed ? "cut" : "whole");
  }

  /** @param {string} [problem] */
  cut(problem) {
    if (!live.has(this)) return;
    if (this.reply.spoken) this.#followPlayhead();
    this.#playback.stop();
    this.#end("cut", problem);
  }

  #followPlayhead() {
    this.playedMs = this.#playback.playedMs;
    const word = this.#words.length ? this.#words.findLast((each) => each.startMs < this.playedMs) : this.#likelyWord();
    Object.assign(this.reply, { wordStart: word?.start ?? 0, heard: word?.end ?? 0 });
  }

  /** A thinker that speaks for itself gives no word times, so its words are taken to be evenly spread. */
  #likelyWord() {
    if (!this.playedMs) return undefined;
    const text = this.reply.text;
    const place = Math.floor((text.length * this.playedMs) / this.#playback.lengthMs);
    const end = text.indexOf(" ", place);
    return { start: text.lastIndexOf(" ", place - 1) + 1, end: end < 0 ? text.length : end };
  }

  /**
   * @param {"whole" | "cut"} phase
   * @param {string} [problem]
   */
  #end(phase, problem) {
    live.delete(this);
    endReply(this.reply, phase, problem);
  }
}
