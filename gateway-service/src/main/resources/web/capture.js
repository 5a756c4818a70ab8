/* global sampleRate, AudioWorkletProcessor, registerProcessor */

const RATE_HZ = 24000;
/** 20 ms, which is what a turn's end can be late by. */
const PIECE_SAMPLES = 480;

/** On the audio thread, posts the microphone as 24 kHz PCM16. Each sample is the mean of the input under it. */
class Capture extends AudioWorkletProcessor {
  #piece = new Int16Array(PIECE_SAMPLES);
  #filled = 0;
  #sum = 0;
  #covered = 0;

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const value of inputs[0][0] ?? []) {
      let left = RATE_HZ / sampleRate;
      while (this.#covered + left >= 1) {
        const part = 1 - this.#covered;
        this.#emit(this.#sum + value * part);
        left -= part;
        this.#sum = this.#covered = 0;
      }
      this.#sum += value * left;
      this.#covered += left;
    }
    return true;
  }

  /** @param {number} value */
  #emit(value) {
    this.#piece[this.#filled++] = 32767 * Math.max(-1, Math.min(1, value));
    if (this.#filled === PIECE_SAMPLES) {
      this.port.postMessage(this.#piece);
      this.#filled = 0;
    }
  }
}

registerProcessor("capture", Capture);
