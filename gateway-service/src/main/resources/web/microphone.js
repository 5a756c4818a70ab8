import { Device } from "./device.js";
import { changed, state } from "./state.js";
import { PIECE_MS, SILENCE, tape } from "./tape.js";

/** More than the longest quiet that the gateway waits for before it ends a turn. */
const TAIL_MS = 3000;

export const microphone = new Device("microphone", { audio: { channelCount: 1, echoCancellation: true } }, record);

/** At the device's own rate, since not every browser resamples a microphone. It runs only while one is open. */
const context = new AudioContext();
void context.suspend();
/** Loaded with the page, so that Talk works while the gateway is away. */
let preloaded = loadCapture().catch(() => null);

async function loadCapture() {
  await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
  capture.port.onmessage = ({ data: piece }) => {
    tape.add(piece);
    state.level = Math.sqrt(Math.max(0, ...piece) / 32768);
    changed();
  };
  return capture;
}

/** @type {import("./device.js").Use} */
async function record(stream, closed) {
  const capture = (await preloaded) ?? (await loadCapture());
  preloaded = Promise.resolve(capture);
  closed.throwIfAborted();
  const source = context.createMediaStreamSource(stream);
  source.connect(capture);
  closed.addEventListener("abort", () => {
    source.disconnect();
    void context.suspend();
    fallSilent();
  });
  await context.resume();
}

/** Goes on with silence at its natural pace, so that a turn under way ends as it would with the microphone open. */
function fallSilent() {
  const beganMs = performance.now();
  let addedMs = 0;
  const timer = setInterval(() => {
    if (state.microphone === "on" || addedMs >= TAIL_MS) return clearInterval(timer);
    for (; addedMs < Math.min(TAIL_MS, performance.now() - beganMs); addedMs += PIECE_MS) tape.add(SILENCE);
    changed();
  }, PIECE_MS);
}
