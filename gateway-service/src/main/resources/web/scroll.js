/** How near to where it would be a reader must bring the log for it to follow again. */
const REJOIN_PX = 24;

/** Keeps a log at its end, but never past the word being spoken. A reader who scrolls elsewhere is left there. */
export class Scroll {
  #follows = true;
  #lastTop = 0;
  #log;

  /** @param {HTMLElement} log */
  constructor(log) {
    this.#log = log;
  }

  /** For when the user has added something, and so wants to see it. */
  rejoin() {
    this.#follows = true;
    this.#lastTop = this.#log.scrollTop;
  }

  /** @param {() => void} change Alters the log. */
  around(change) {
    const log = this.#log;
    // A log that has grown taller is moved by the browser, as far as its new end.
    const wasMoved = Math.abs(log.scrollTop - Math.min(this.#lastTop, this.#end)) > 1;
    if (wasMoved) this.#follows = false;
    else this.#follows ||= Math.abs(log.scrollTop - this.#target) < REJOIN_PX;
    change();
    if (this.#follows) log.scrollTop = this.#target;
    this.#lastTop = log.scrollTop;
  }

  get #end() {
    return this.#log.scrollHeight - this.#log.clientHeight;
  }

  get #target() {
    const word = this.#log.querySelector(".live mark");
    if (!(word instanceof HTMLElement)) return this.#end;
    return Math.max(0, Math.min(this.#end, word.offsetTop - this.#log.clientHeight / 3));
  }
}
