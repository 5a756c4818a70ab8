/** Draws the whole page from the state. Nothing else alters what the page shows. */

import { isAnswering } from "./conversation.js";
import { find, show, write } from "./dom.js";
import { drawLog } from "./log.js";
import { drawMesh } from "./mesh.js";
import { Scroll } from "./scroll.js";
import { isReachable, pipeline, state, voice } from "./state.js";
import { activity, advice, isSpeechWaiting, trouble } from "./status.js";

const log = find("log", HTMLElement);
export const scroll = new Scroll(log);

export function draw() {
  scroll.around(() => {
    drawStatus();
    drawComposer();
    find("welcome", HTMLElement).hidden = state.entries.length > 0;
    drawLog(log, state.entries, Boolean(trouble()));
  });
  drawSettings();
  drawMesh(isReachable() ? state.gateway.mesh : null);
}

function drawStatus() {
  show("activity", activity());
  find("activity", HTMLElement).classList.toggle("troubled", Boolean(trouble()));
  show("mesh-notice", advice());
  show("notice", state.notice);
  const keyForm = find("key-form", HTMLFormElement);
  const isLocked = state.gateway.phase === "locked";
  if (isLocked) write(find("key-reason", HTMLElement), state.gateway.problem);
  if (keyForm.hidden === isLocked) {
    keyForm.hidden = !isLocked;
    keyForm.reset();
    find(isLocked ? "key" : "text", HTMLInputElement).focus();
  }
}

function drawComposer() {
  fill(find("text", HTMLInputElement), state.draft);
  drawDevice("talk", state.microphone);
  drawDevice("camera", state.camera);
  find("level", HTMLElement).style.setProperty("--level", (state.microphone === "on" ? state.level : 0).toFixed(1));
  find("viewfinder", HTMLElement).hidden = state.camera !== "on";
  find("mute", HTMLElement).ariaPressed = String(state.settings.muted);
  enable("stop", isAnswering() || isSpeechWaiting());
}

function drawSettings() {
  const { speed, instructions } = state.settings;
  offer("pipeline", state.gateway.mesh?.pipelines ?? [], pipeline());
  offer("voice", state.gateway.voices ?? [], voice());
  fill(find("speed", HTMLInputElement), String(speed));
  write(find("speed-value", HTMLElement), `${speed.toFixed(1)}×`);
  fill(find("instructions", HTMLTextAreaElement), instructions);
  enable("new", state.entries.length > 0);
  enable("save", state.entries.length > 0);
}

/**
 * @param {string} id
 * @param {import("./state.js").DevicePhase} phase
 */
function drawDevice(id, phase) {
  const button = find(id, HTMLButtonElement);
  button.ariaPressed = String(phase === "on" || phase === "paused");
  button.dataset.phase = phase;
}

/**
 * Not by `disabled`, which would take the focus away from a button that has it.
 * @param {string} id
 * @param {boolean} enabled
 */
function enable(id, enabled) {
  find(id, HTMLButtonElement).ariaDisabled = String(!enabled);
}

/**
 * Leaves a value that is already there alone, and with it the caret.
 * @param {{value: string}} field
 * @param {string} value
 */
function fill(field, value) {
  if (field.value !== value) field.value = value;
}

/**
 * @param {string} id
 * @param {string[]} names
 * @param {string} chosen
 */
function offer(id, names, chosen) {
  const select = find(id, HTMLSelectElement);
  if ([...select.options].map((option) => option.value).join("\n") !== names.join("\n")) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.disabled = names.length === 0;
  fill(select, chosen);
}
