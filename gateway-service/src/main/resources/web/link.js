import { toBase64 } from "./base64.js";

/**
 * @typedef {{type: string} & Record<string, any>} RealtimeEvent
 * @typedef {{type: string, code: string, message: string, event_id?: string | null}} Fault
 * @typedef {{code: number, reason: string}} Closing
 */

/** The id of every `session.update`. They are answered in order, so that one serves for all. */
const UPDATE = "update";

/** The WebSocket of one Realtime session. */
export class Link {
  /** When the gateway last sent anything, or this began to wait for it. */
  #quietSinceMs = performance.now();
  /** @type {((fault?: Fault) => void)[]} */
  #unanswered = [];
  #socket;

  /**
   * @param {{pipeline: string, key: string}} address
   * @param {(event: RealtimeEvent) => void} onEvent
   * @param {(closing: Closing) => void} onClose Not told of `close`.
   * @param {() => void} onActivity Told after every message.
   */
  constructor({ pipeline, key }, onEvent, onClose, onActivity) {
    const url = new URL("v1/realtime", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ model: pipeline, segue_events: "true" }).toString();
    // A browser sets no headers on a WebSocket, and a subprotocol cannot hold every character that a key can.
    const encoded = toBase64(new TextEncoder().encode(key)).replaceAll("+", "-").replaceAll("/", "_");
    this.#socket = new WebSocket(url, ["realtime", `segue-key.${encoded.replaceAll("=", "")}`]);
    this.#socket.onclose = onClose;
    this.#socket.onmessage = (message) => {
      this.#quietSinceMs = performance.now();
      const event = JSON.parse(message.data);
      if (event.type === "session.updated" || event.error?.event_id === UPDATE) this.#unanswered.shift()?.(event.error);
      else onEvent(event);
      onActivity();
    };
  }

  /** @param {RealtimeEvent} event */
  send(event) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(event));
  }

  /**
   * Changes the session's settings. The answer comes once everything that was sent before has had its effect, so an
   * empty update is both a ping and a barrier.
   * @param {object} session
   * @param {(fault?: Fault) => void} onAnswer
   */
  update(session, onAnswer) {
    if (!this.isWaiting) this.#quietSinceMs = performance.now();
    this.#unanswered.push(onAnswer);
    this.send({ type: "session.update", event_id: UPDATE, session });
  }

  /** Whether the gateway owes an answer, to an update or to the connection itself. */
  get isWaiting() {
    return this.#unanswered.length > 0 || this.#socket.readyState !== WebSocket.OPEN;
  }

  /** How long the gateway has owed an answer and sent nothing at all. */
  get silentMs() {
    return this.isWaiting ? performance.now() - this.#quietSinceMs : 0;
  }

  get unsentBytes() {
    return this.#socket.bufferedAmount;
  }

  close() {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }
}

/**
 * Whether the same request may succeed later: a stage is down or full, or the session is ending.
 * @param {Fault} fault
 */
export function isPassing(fault) {
  return ["unavailable", "full", "unauthenticated"].includes(fault.code);
}
