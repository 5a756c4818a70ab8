/** Starts the page, and names everything that follows from its state. */

import { synchronize } from "./connection.js";
import { joinControls } from "./controls.js";
import { liveReplies } from "./conversation.js";
import { find } from "./dom.js";
import { watchGateway } from "./gateway.js";
import { checkPhotos } from "./photos.js";
import { advanceRecitals } from "./recital.js";
import { adjustSpeaker } from "./speaker.js";
import { changed, follow } from "./state.js";
import { restore, restorePictures, store, storePictures } from "./storage.js";
import { draw } from "./view.js";

/** Not every frame: on a laptop the browser shares its cores with the models. */
const DRAW_MS = 50;
const STORE_MS = 500;

restore();
joinControls();
draw();
addEventListener("pagehide", store);
document.addEventListener("visibilitychange", store);
void watchGateway();
await restorePictures();

[adjustSpeaker, advanceRecitals, checkPhotos, synchronize, storePictures].forEach(follow);
follow(atMostEvery(DRAW_MS, draw));
follow(atMostEvery(STORE_MS, store));
changed();

// What moves without an event of its own: the playhead, and the log's size.
setInterval(() => liveReplies().length && changed(), DRAW_MS);
new ResizeObserver(changed).observe(find("log", HTMLElement));
find("log", HTMLElement).addEventListener("load", changed, { capture: true });

/**
 * @param {number} ms
 * @param {() => void} task
 */
function atMostEvery(ms, task) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      task();
    }, ms);
  };
}
