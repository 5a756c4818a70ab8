import { toBase64 } from "./base64.js";

/** @typedef {{type: string} & Record<string, any>} RealtimeEvent */

/** About a minute of microphone audio. Beyond it, audio and camera frames are dropped. */
const MAX_UNSENT_BYTES = 4 << 20;

/** A Realtime session. It connects when there is first something to send, and again after it has ended. */
export class Session {
  key = "";
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {string[]} */
  #unsent = [];
  #onEvent;
  #onEnd;

  /**
   * @param {(event: RealtimeEvent) => void} onEvent
   * @param {(reason: string) => void} onEnd
   */
  constructor(onEvent, onEnd) {
    this.#onEvent = onEvent;
    this.#onEnd = onEnd;
  }

  /** @param {RealtimeEvent} event */
  send(event) {
    const socket = (this.#socket ??= this.#connect());
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(event));
    else this.#unsent.push(JSON.stringify(event));
  }

  /** Whether the connection is keeping up with a live source. */
  get hasRoom() {
    const waiting = this.#unsent.reduce((sum, text) => sum + text.length, this.#socket?.bufferedAmount ?? 0);
    return waiting < MAX_UNSENT_BYTES;
  }

  #connect() {
    const url = new URL("v1/realtime?segue_events=true", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    // A browser sets no headers on a WebSocket, and a subprotocol cannot hold every character that a key can.
    const key = toBase64(new TextEncoder().encode(this.key)).replaceAll("+", "-").replaceAll("/", "_");
    const socket = new WebSocket(url, ["realtime", `segue-key.${key.replaceAll("=", "")}`]);
    socket.onopen = () => this.#unsent.splice(0).forEach((text) => socket.send(text));
    socket.onmessage = (message) => this.#onEvent(JSON.parse(message.data));
    socket.onclose = (close) => {
      this.#socket = null;
      this.#unsent = [];
      this.#onEnd(close.reason);
    };
    return socket;
  }
}
