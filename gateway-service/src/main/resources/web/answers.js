import { fromBase64 } from "./base64.js";
import { awaitingQuestions, entryOf, leaveUnanswered, liveReplies, openTurns } from "./conversation.js";
import { isPassing } from "./link.js";
import { Recital } from "./recital.js";
import { state } from "./state.js";

/**
 * @import { Items } from "./items.js"
 * @import { Fault, Link, RealtimeEvent } from "./link.js"
 */

const ASK = "ask";
const CANCEL = "cancel";

/** @type {Record<string, string>} */
const SHORTFALLS = { max_output_tokens: "It reached its token cap.", content_filter: "A filter ended it." };

/** A session's responses: asks for those that are owed, recites them, and tells the gateway how much was heard. */
export class Answers {
  /** Whether a response is about to begin, asked for or after a spoken turn. */
  #expected = false;
  /** Whether the first response will be the pipeline's greeting, which answers nothing. */
  #greets = false;
  /** @type {Recital | null} The response that the gateway is sending. */
  #running = null;
  /** @type {Set<Recital>} Replies in the history, which may yet have to be cut there. */
  #cuttable = new Set();
  /** Cancels that are on their way. A response that begins meanwhile is one that they were meant for. */
  #cancelling = 0;
  #link;
  #items;
  #onPassingFault;

  /**
   * @param {Link} link
   * @param {Items} items
   * @param {(problem: string) => void} onPassingFault Told of a reply that could not begin, and may later.
   */
  constructor(link, items, onPassingFault) {
    this.#link = link;
    this.#items = items;
    this.#onPassingFault = onPassingFault;
  }

  askIfOwed() {
    const isBusy = this.#expected || this.#running || this.#cancelling || liveReplies().length || openTurns().length;
    if (isBusy || !awaitingQuestions().length) return;
    this.#expected = true;
    this.#link.send({ type: "response.create", event_id: ASK });
  }

  /** @param {boolean} expected Whether the gateway will answer the latest spoken turn by itself. */
  expect(expected) {
    this.#expected = expected;
  }

  /** A conversation is greeted once, however many sessions it takes. */
  greetIfNew() {
    this.#greets = !state.entries.some((entry) => entry.kind === "reply");
    if (!this.#greets) this.#link.update({ segue_greeting: "" }, () => {});
  }

  cancel() {
    if (!this.#expected && !this.#running) return;
    this.#expected = this.#greets = false;
    this.#cancelling++;
    this.#link.send({ type: "response.cancel", event_id: CANCEL });
    this.#link.update({}, () => this.#cancelling--);
  }

  tellCuts() {
    for (const recital of this.#cuttable) {
      const { id, phase, spoken } = recital.reply;
      if (phase !== "live") this.#cuttable.delete(recital);
      if (phase !== "cut") continue;
      if (!entryOf(id)) this.#items.delete(id);
      else if (spoken) this.#items.truncate(id, recital.playedMs);
    }
  }

  /** @param {RealtimeEvent} event */
  receive(event) {
    const recital = this.#running;
    switch (event.type) {
      case "response.created":
        return this.#begin(event.response);
      case "response.output_item.added":
        return recital && this.#place(recital, event.item.id);
      case "response.output_audio_transcript.delta":
      case "response.output_text.delta":
        return recital?.write(event.delta);
      case "segue.words":
        return recital?.time(event.words);
      case "response.output_audio.delta":
        return recital?.play(new Int16Array(fromBase64(event.delta).buffer));
      case "response.done":
        return recital && this.#end(recital, event.response);
      case "conversation.item.truncated": {
        const reply = entryOf(event.item_id);
        if (reply?.kind === "reply") reply.heard = reply.wordStart = event.transcript.length;
      }
    }
  }

  /**
   * @param {Fault} fault
   * @returns {boolean} Whether it was about a response.
   */
  refused(fault) {
    // A cancel can cross the end of its reply, and a request can cross a reply that the gateway began by itself.
    if (fault.event_id === ASK && fault.code !== "conversation_already_has_active_response") {
      this.#expected = false;
      awaitingQuestions().forEach((question) => leaveUnanswered(question, fault.message));
    }
    return fault.event_id === ASK || fault.event_id === CANCEL;
  }

  /** A reply that has all arrived plays on. */
  close() {
    this.#running?.cut("The connection ended before the reply did.");
  }

  /** @param {Record<string, any>} response */
  #begin(response) {
    const questions = this.#greets ? [] : awaitingQuestions().filter((question) => this.#items.has(question));
    const answers = questions.map((question) => question.id);
    this.#expected &&= this.#greets;
    this.#greets = false;
    this.#running = new Recital(response.output_modalities.includes("audio"), answers);
    this.#items.adopt(this.#running.reply);
    if (this.#cancelling) this.#running.cut();
  }

  /**
   * @param {Recital} recital
   * @param {string} itemId
   */
  #place(recital, itemId) {
    recital.reply.id = itemId;
    this.#cuttable.add(recital);
  }

  /**
   * @param {Recital} recital
   * @param {Record<string, any>} response
   */
  #end(recital, { status, status_details: details, segue: times }) {
    const reply = recital.reply;
    this.#running = null;
    if (times.stages.length) reply.times = times;
    if (status === "cancelled") return recital.cut();
    if (status === "failed" && isPassing(details.error) && !reply.text) {
      recital.cut();
      return this.#onPassingFault(details.error.message);
    }
    reply.failed = status === "failed";
    reply.problem = details?.error?.message ?? SHORTFALLS[details?.reason];
    if (reply.failed) reply.answers.forEach((id) => this.#dropIfUnheard(id));
    recital.complete();
  }

  /**
   * A turn without words is a recording in the history. If the pipeline cannot hear, it would fail every later reply.
   * @param {string} id
   */
  #dropIfUnheard(id) {
    const turn = entryOf(id);
    if (turn?.kind === "question" && !turn.text) this.#items.delete(id);
  }
}
