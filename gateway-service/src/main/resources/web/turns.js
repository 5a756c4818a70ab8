import { toBase64 } from "./base64.js";
import { add, entryOf, openTurns, refuse, remove } from "./conversation.js";
import { isPassing } from "./link.js";
import { cutRecitals } from "./recital.js";
import { PIECE_MS, tape } from "./tape.js";

/**
 * @import { Answers } from "./answers.js"
 * @import { Items } from "./items.js"
 * @import { Link, RealtimeEvent } from "./link.js"
 * @import { Question } from "./state.js"
 */

/** A voice over a reply is announced up to 0.7 s after it began, and its turn starts 0.3 s before that. */
const UNDECIDED_PIECES = 1500 / PIECE_MS;

/** A session's spoken turns: the tape goes out, and questions come back. */
export class Turns {
  /** The place on the tape of the next piece to send. */
  #next = 0;
  #sentPieces = 0;
  /** @type {Map<string, number>} Where on the tape each turn ends, until its words have come. */
  #ends = new Map();
  #link;
  #items;
  #answers;
  #onPassingFault;

  /**
   * @param {Link} link
   * @param {Items} items
   * @param {Answers} answers
   * @param {(problem: string) => void} onPassingFault Told of a turn that could not be transcribed, and may later.
   */
  constructor(link, items, answers, onPassingFault) {
    this.#link = link;
    this.#items = items;
    this.#answers = answers;
    this.#onPassingFault = onPassingFault;
  }

  sendAudio() {
    for (const piece of tape.from(this.#next)) {
      const audio = toBase64(new Uint8Array(piece.buffer));
      this.#link.send({ type: "input_audio_buffer.append", event_id: "audio", audio });
      this.#sentPieces++;
    }
    this.#next = tape.end;
  }

  /** For when the gateway has heard what was sent so far: audio in which it found no turn is not needed again. */
  confirmation() {
    const heard = this.#next - UNDECIDED_PIECES;
    return () => {
      if (!openTurns().length) tape.dropBefore(heard);
    };
  }

  /** @param {RealtimeEvent} event */
  receive(event) {
    if (event.type === "input_audio_buffer.speech_started") return this.#begin(event.item_id);
    if (event.type === "response.created") return this.#answeredUnheard();
    const turn = event.item_id && entryOf(event.item_id);
    if (turn?.kind !== "question") return;
    switch (event.type) {
      case "input_audio_buffer.speech_stopped":
        this.#ends.set(turn.id, this.#next - this.#sentPieces + Math.floor(event.audio_end_ms / PIECE_MS));
        return;
      case "input_audio_buffer.committed":
        Object.assign(turn, { phase: "transcribing", awaiting: true });
        return this.#answers.expect(true);
      case "conversation.item.input_audio_transcription.delta":
        turn.text += event.delta;
        return;
      case "conversation.item.input_audio_transcription.completed":
        turn.text = event.transcript.trim();
        this.#settle(turn);
        if (!turn.text) this.#discard(turn);
        return;
      case "conversation.item.input_audio_transcription.failed":
        if (isPassing(event.error)) return this.#onPassingFault(event.error.message);
        this.#settle(turn);
        return refuse(turn, event.error.message);
    }
  }

  /** Unfinished turns are still on the tape, and the next session will find them there. */
  close() {
    openTurns().forEach(remove);
  }

  /** @param {string} id */
  #begin(id) {
    cutRecitals();
    this.#items.adopt(add({ kind: "question", id, text: "", awaiting: false, phase: "speaking" }));
  }

  /** @param {Question} turn */
  #settle(turn) {
    turn.phase = "sent";
    tape.dropBefore(this.#ends.get(turn.id) ?? 0);
    this.#ends.delete(turn.id);
  }

  /** @param {Question} turn */
  #discard(turn) {
    remove(turn);
    this.#answers.expect(false);
  }

  /** A reply waits for its turns' words. So if it has begun without them, the pipeline has no transcriber. */
  #answeredUnheard() {
    openTurns()
      .filter((turn) => turn.phase === "transcribing")
      .forEach((turn) => this.#settle(turn));
  }
}
