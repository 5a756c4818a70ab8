/** The microphone's audio that the gateway has not turned into words yet. A new session hears it all again. */

export const PIECE_MS = 20;
export const SILENCE = new Int16Array(24 * PIECE_MS);

/** One minute. Beyond it the oldest is dropped. */
const MAX_PIECES = 60_000 / PIECE_MS;

/** Places on it count pieces, from the page's first. */
class Tape {
  start = 0;
  /** @type {Int16Array[]} */
  #pieces = [];

  get end() {
    return this.start + this.#pieces.length;
  }

  /** Whether it holds anything that came from the microphone. */
  get hasSound() {
    return this.#pieces.some((piece) => piece !== SILENCE);
  }

  /** @param {Int16Array} piece */
  add(piece) {
    this.#pieces.push(piece);
    this.dropBefore(this.end - MAX_PIECES);
  }

  /** @param {number} place */
  from(place) {
    return this.#pieces.slice(Math.max(0, place - this.start));
  }

  /** @param {number} place */
  dropBefore(place) {
    this.start += this.#pieces.splice(0, Math.max(0, place - this.start)).length;
  }
}

export const tape = new Tape();
