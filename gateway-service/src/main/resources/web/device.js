import { changed, notify, state } from "./state.js";

/**
 * Puts a stream to use until the signal is aborted, which it may be before this has finished.
 * @typedef {(stream: MediaStream, closed: AbortSignal) => Promise<void>} Use
 */

/** A microphone or a camera. Its phase in the state follows its track, and "off" means that there is none. */
export class Device {
  /** @type {AbortController | null} */
  #opening = null;
  #name;
  #constraints;
  #use;

  /**
   * @param {"microphone" | "camera"} name
   * @param {MediaStreamConstraints} constraints
   * @param {Use} use
   */
  constructor(name, constraints, use) {
    this.#name = name;
    this.#constraints = constraints;
    this.#use = use;
  }

  toggle() {
    if (this.#opening) this.close();
    else void this.#open();
  }

  /** @param {string} [problem] */
  close(problem) {
    this.#opening?.abort();
    this.#opening = null;
    this.#enter("off");
    if (problem) notify(problem);
  }

  async #open() {
    if (!isSecureContext) return notify(`Browsers allow the ${this.#name} only over HTTPS or on localhost.`);
    this.#opening = new AbortController();
    const signal = this.#opening.signal;
    this.#enter("asking");
    try {
      const stream = await navigator.mediaDevices.getUserMedia(this.#constraints);
      const [track] = stream.getTracks();
      if (signal.aborted) return track.stop();
      signal.addEventListener("abort", () => track.stop());
      const lost = () => this.close(`The ${this.#name} has stopped. It was unplugged, or is no longer allowed.`);
      track.addEventListener("ended", lost, { signal });
      await this.#use(stream, signal);
      if (signal.aborted) return;
      const followTrack = () => this.#enter(track.muted ? "paused" : "on");
      ["mute", "unmute"].forEach((event) => track.addEventListener(event, followTrack, { signal }));
      followTrack();
    } catch (cause) {
      if (!signal.aborted) this.close(this.#explain(cause));
    }
  }

  /** @param {import("./state.js").DevicePhase} phase */
  #enter(phase) {
    state[this.#name] = phase;
    changed();
  }

  /** @param {unknown} cause */
  #explain(cause) {
    /** @type {Record<string, string>} */
    const known = {
      NotAllowedError: `The ${this.#name} was denied. Allow it in the browser's settings for this site, and try again.`,
      NotFoundError: `No ${this.#name} was found.`,
      NotReadableError: `The ${this.#name} is in use by another program.`,
    };
    return known[cause instanceof DOMException ? cause.name : ""] ?? `The ${this.#name} could not be opened: ${cause}`;
  }
}
