import { Answers } from "./answers.js";
import { Items } from "./items.js";
import { isPassing, Link } from "./link.js";
import { changed, notify, pipeline, state, voice } from "./state.js";
import { Turns } from "./turns.js";

/** @import { Closing, Fault, RealtimeEvent } from "./link.js" */

const MESSAGE_TOO_BIG = 1009;

/** One Realtime session. It knows what it has told the gateway, and sends the rest of the state. */
export class Session {
  pipeline = pipeline();
  /** @type {string[] | null} What the pipeline replies in, once the gateway has opened the session. */
  #modalities = null;
  /** @type {string[]} The settings as they were last sent. */
  #configured = [];
  /** What the gateway last said of the session as a whole, which it does before it ends one. */
  #farewell = "";
  #onEnd;
  #link;
  #items;
  #turns;
  #answers;

  /** @param {(problem: string) => void} onEnd Told when this session can serve no more. It must then be closed. */
  constructor(onEnd) {
    this.#onEnd = onEnd;
    this.#link = new Link(
      { pipeline: this.pipeline, key: state.key },
      (event) => this.#receive(event),
      (closing) => this.#closed(closing),
      changed,
    );
    this.#items = new Items(this.#link);
    this.#answers = new Answers(this.#link, this.#items, onEnd);
    this.#turns = new Turns(this.#link, this.#items, this.#answers, onEnd);
  }

  get isOpen() {
    return this.#modalities !== null;
  }

  get silentMs() {
    return this.#link.silentMs;
  }

  synchronize() {
    if (!this.isOpen) return;
    this.#configure();
    this.#answers.tellCuts();
    if (this.#items.sendMissing()) {
      this.#turns.sendAudio();
      this.#answers.askIfOwed();
    }
  }

  ping() {
    if (!this.#link.isWaiting) this.#link.update({}, this.#turns.confirmation());
  }

  cancelReply() {
    this.#answers.cancel();
  }

  close() {
    this.#link.close();
    this.#answers.close();
    this.#turns.close();
  }

  /** In parts, since the gateway takes or refuses an update as a whole. */
  #configure() {
    const { instructions, speed, muted } = state.settings;
    const updates = [
      { instructions },
      { audio: { output: { voice: state.settings.voice && voice(), speed } } },
      { output_modalities: muted ? ["text"] : this.#modalities },
    ];
    updates.forEach((update, index) => {
      if (this.#configured[index] === JSON.stringify(update)) return;
      this.#configured[index] = JSON.stringify(update);
      this.#link.update(update, (fault) => {
        if (fault && isPassing(fault)) this.#onEnd(fault.message);
        else if (fault) notify(`A setting was refused. ${fault.message}`);
      });
    });
  }

  /** @param {RealtimeEvent} event */
  #receive(event) {
    if (event.type === "session.created") this.#opened(event.session);
    else if (event.type === "error") this.#refused(event.error);
    else [this.#items, this.#turns, this.#answers].forEach((part) => part.receive(event));
  }

  /** @param {Record<string, any>} session */
  #opened(session) {
    this.#modalities = session.output_modalities ?? [];
    if (session.segue_greeting) this.#answers.greetIfNew();
  }

  /** @param {Fault} fault */
  #refused(fault) {
    if (!fault.event_id && fault.type !== "invalid_request_error") this.#farewell = fault.message;
    // A command to a session that has reached its time limit is refused with that limit.
    else if (isPassing(fault) || fault.code === "timeout") this.#onEnd(fault.message);
    else if (!this.#items.refused(fault) && !this.#answers.refused(fault)) notify(fault.message);
  }

  /** @param {Closing} closing */
  #closed({ code, reason }) {
    if (code === MESSAGE_TOO_BIG) this.#items.refusePhotoInFlight(reason);
    this.#onEnd(this.#farewell || "The connection was lost.");
  }
}
