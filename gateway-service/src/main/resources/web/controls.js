/** Joins the page's controls to what they do. */

import { choosePipeline, send, startAfresh, stop, useKey } from "./actions.js";
import { camera } from "./camera.js";
import { find } from "./dom.js";
import { microphone } from "./microphone.js";
import { addPhotos } from "./photos.js";
import { saveLog } from "./save.js";
import { wake } from "./speaker.js";
import { changed, state } from "./state.js";
import { draw, scroll } from "./view.js";

const text = find("text", HTMLInputElement);
const file = find("file", HTMLInputElement);

export function joinControls() {
  on("text", "input", () => (state.draft = text.value));
  on("composer", "submit", () => contribute(send));
  on("talk", "click", () => contribute(() => microphone.toggle()));
  on("camera", "click", () => contribute(() => camera.toggle()));
  on("mute", "click", () => (state.settings.muted = !state.settings.muted));
  on("stop", "click", () => {
    stop();
    offerKeyboard();
  });
  on("key-form", "submit", () => useKey(find("key", HTMLInputElement).value));
  joinPictures();
  joinSettings();
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) act(stop);
  });
  for (const gesture of ["click", "keydown"]) document.addEventListener(gesture, wake);
}

function joinPictures() {
  on("attach", "click", () => file.click());
  on("file", "change", () => {
    attach(file.files);
    file.value = "";
  });
  document.addEventListener("paste", (event) => act(() => attach(event.clipboardData?.files)));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    act(() => attach(event.dataTransfer?.files));
  });
}

function joinSettings() {
  on("pipeline", "input", () => choosePipeline(find("pipeline", HTMLSelectElement).value));
  on("voice", "input", () => (state.settings.voice = find("voice", HTMLSelectElement).value));
  on("speed", "input", () => (state.settings.speed = find("speed", HTMLInputElement).valueAsNumber));
  on("instructions", "input", () => (state.settings.instructions = find("instructions", HTMLTextAreaElement).value));
  on("save", "click", () => saveLog(find("log", HTMLElement)));
  on("new", "click", () => {
    if (!confirm("Erase this conversation, and begin a new one?")) return;
    contribute(startAfresh);
    find("panel", HTMLElement).togglePopover(false);
    offerKeyboard();
  });
}

/** @param {FileList | null | undefined} files */
function attach(files) {
  if (files?.length) contribute(() => addPhotos([...files]));
}

/**
 * For what begins something new, after which an old notice is stale and the log's end is what matters.
 * @param {() => unknown} action
 */
function contribute(action) {
  state.notice = "";
  scroll.rejoin();
  action();
}

/** Not on a touch screen, where it would cover half of the page. */
function offerKeyboard() {
  if (!matchMedia("(pointer: coarse)").matches) text.focus();
}

/**
 * @param {string} id
 * @param {string} type
 * @param {() => unknown} action
 */
function on(id, type, action) {
  const control = find(id, HTMLElement);
  control.addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    if (control.ariaDisabled !== "true") act(action);
  });
}

/**
 * Draws at once, so that the next key finds the fields as the action left them.
 * @param {() => unknown} action
 */
function act(action) {
  action();
  changed();
  draw();
}
