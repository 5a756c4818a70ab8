import { changed, state } from "./state.js";

const RATE_HZ = 24000;
/** Lets the audio thread take a piece before it is due. */
const HEADROOM_FRAMES = 720;

/** @type {GainNode | null} */
let volume = null;

/** Browsers allow sound only once this has been called after a click or a key. */
export function wake() {
  if (!volume) {
    const context = new AudioContext({ sampleRate: RATE_HZ });
    context.onstatechange = changed;
    volume = new GainNode(context, { gain: state.settings.muted ? 0 : 1 });
    volume.connect(context.destination);
  }
  const context = /** @type {AudioContext} */ (volume.context);
  if (context.state !== "running") void context.resume();
  return volume;
}

/** Brings the speaker and the state into agreement. */
export function adjustSpeaker() {
  if (!volume) return;
  volume.gain.value = state.settings.muted ? 0 : 1;
  state.soundBlocked = volume.context.state !== "running";
}

/** Plays one reply's pieces end to end, and knows how much of it has been heard. */
export class Playback {
  /** @type {{source: AudioBufferSourceNode, startFrame: number, frames: number}[]} */
  #pieces = [];
  /** @type {number} */
  #endFrame;

  /** @param {Playback | null} before One that has all its pieces, and is to be heard first. */
  constructor(before) {
    this.#endFrame = before ? before.#endFrame : 0;
  }

  /** @param {Int16Array} pcm */
  add(pcm) {
    if (pcm.length === 0) return;
    const output = wake();
    const buffer = output.context.createBuffer(1, pcm.length, RATE_HZ);
    buffer.getChannelData(0).set(Float32Array.from(pcm, (sample) => sample / 32768));
    const source = new AudioBufferSourceNode(output.context, { buffer });
    source.connect(output);
    // In whole frames: a start between two samples would click at the join.
    const nowFrame = Math.ceil(output.context.currentTime * RATE_HZ);
    const startFrame = this.#endFrame > nowFrame ? this.#endFrame : nowFrame + HEADROOM_FRAMES;
    source.start(startFrame / RATE_HZ);
    this.#pieces.push({ source, startFrame, frames: pcm.length });
    this.#endFrame = startFrame + pcm.length;
  }

  get playedMs() {
    const now = heardFrame();
    return millis(this.#pieces.reduce((sum, p) => sum + Math.max(0, Math.min(p.frames, now - p.startFrame)), 0));
  }

  get lengthMs() {
    return millis(this.#pieces.reduce((sum, piece) => sum + piece.frames, 0));
  }

  get isPlaying() {
    return this.#pieces.length > 0 && heardFrame() < this.#endFrame;
  }

  stop() {
    this.#pieces.splice(0).forEach((piece) => piece.source.stop());
  }
}

function heardFrame() {
  const context = /** @type {AudioContext | undefined} */ (volume?.context);
  return context ? (context.currentTime - (context.outputLatency || 0)) * RATE_HZ : 0;
}

/** @param {number} frames */
function millis(frames) {
  return Math.round((1000 * frames) / RATE_HZ);
}
