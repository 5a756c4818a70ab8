import { camera } from "./camera.js";
import { entryOf, heardText, refuse } from "./conversation.js";
import { state } from "./state.js";

/**
 * @import { Fault, Link, RealtimeEvent } from "./link.js"
 * @import { Entry } from "./state.js"
 */

/** While this much waits to be sent, a frame would be stale by the time it came. */
const MAX_BYTES_BEFORE_FRAME = 256 << 10;
const FRAME = "frame";

/** Makes a session's history hold the conversation. New entries and those of earlier sessions go the same way. */
export class Items {
  /** @type {WeakSet<Entry>} The entries that this session was sent, or made itself. */
  #held = new WeakSet();
  /** @type {Set<string>} The ids of those that it has not confirmed, oldest first. */
  #unconfirmed = new Set();
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /**
   * Sends entries in their order, as far as they are ready.
   * @returns {boolean} Whether that was all of them.
   */
  sendMissing() {
    for (const entry of state.entries) {
      if (this.#held.has(entry) || entry.phase === "refused" || entry.forgotten) continue;
      if (entry.phase === "reading" || entry.phase === "unchecked" || entry.phase === "live") return false;
      this.#held.add(entry);
      const item = itemOf(entry);
      if (!item) continue;
      this.#unconfirmed.add(entry.id);
      this.#create(entry.id, { id: entry.id, ...item });
    }
    if (state.frame && this.#link.unsentBytes < MAX_BYTES_BEFORE_FRAME) {
      this.#create(FRAME, { role: "user", content: [{ type: "input_image", image_url: state.frame }] });
      state.frame = "";
    }
    return true;
  }

  /**
   * For an entry that the session made.
   * @param {Entry} entry
   */
  adopt(entry) {
    this.#held.add(entry);
  }

  /**
   * Whether the entry is in the history, as of the latest event.
   * @param {Entry} entry
   */
  has(entry) {
    return this.#held.has(entry) && !this.#unconfirmed.has(entry.id);
  }

  /** @param {string} id */
  delete(id) {
    this.#link.send({ type: "conversation.item.delete", event_id: "delete", item_id: id });
  }

  /**
   * @param {string} id
   * @param {number} playedMs
   */
  truncate(id, playedMs) {
    const played = { item_id: id, content_index: 0, audio_end_ms: playedMs };
    this.#link.send({ type: "conversation.item.truncate", event_id: "truncate", ...played });
  }

  /** @param {RealtimeEvent} event */
  receive(event) {
    if (event.type === "conversation.item.added" && this.#unconfirmed.delete(event.item.id)) {
      const entry = entryOf(event.item.id);
      if (entry?.phase === "unsent") entry.phase = "sent";
    } else if (event.type === "conversation.item.deleted") {
      const entry = entryOf(event.item_id);
      if (entry) entry.forgotten = true;
    }
  }

  /**
   * @param {Pick<Fault, "event_id" | "message">} fault
   * @returns {boolean} Whether it was about an item.
   */
  refused({ event_id: id, message }) {
    if (id === FRAME) camera.close(message);
    if (!id || !this.#unconfirmed.delete(id)) return id === FRAME;
    const entry = entryOf(id);
    // One that an earlier session took is only beyond this one, as a photo is for a pipeline that cannot see.
    if (entry?.phase === "unsent") refuse(entry, message);
    else if (entry) entry.forgotten = true;
    return true;
  }

  /**
   * For a session that ended on a message too large for the gateway, which would end the next one too.
   * @param {string} message
   */
  refusePhotoInFlight(message) {
    const photo = [...this.#unconfirmed].find((id) => entryOf(id)?.kind === "photo");
    this.refused({ event_id: photo, message });
  }

  /**
   * @param {string} eventId
   * @param {object} item
   */
  #create(eventId, item) {
    this.#link.send({ type: "conversation.item.create", event_id: eventId, item: { type: "message", ...item } });
  }
}

/**
 * An entry as the protocol has it, if it holds anything.
 * @param {Entry} entry
 */
function itemOf(entry) {
  switch (entry.kind) {
    case "question":
      return entry.text && { role: "user", content: [{ type: "input_text", text: entry.text }] };
    case "photo":
      return entry.url && { role: "user", content: [{ type: "input_image", image_url: entry.url }], segue_keep: true };
    case "reply":
      return heardText(entry) && { role: "assistant", content: [{ type: "output_text", text: heardText(entry) }] };
  }
}
