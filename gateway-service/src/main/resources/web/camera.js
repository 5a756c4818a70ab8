import { Device } from "./device.js";
import { find } from "./dom.js";
import { toJpeg } from "./pictures.js";
import { changed, state } from "./state.js";

const FRAME_MS = 1000;
/** One view of the default vision model. */
const FRAME_SIDE = 512;

export const camera = new Device("camera", { video: { facingMode: "environment" } }, film);

/** @type {import("./device.js").Use} */
async function film(stream, closed) {
  const viewfinder = find("viewfinder", HTMLVideoElement);
  viewfinder.srcObject = stream;
  await viewfinder.play();
  closed.throwIfAborted();
  const shoot = () => {
    if (state.camera === "paused") return;
    const { videoWidth: width, videoHeight: height } = viewfinder;
    state.frame = toJpeg(viewfinder, width, height, FRAME_SIDE);
    changed();
  };
  shoot();
  const timer = setInterval(shoot, FRAME_MS);
  closed.addEventListener("abort", () => {
    clearInterval(timer);
    state.frame = "";
  });
}
