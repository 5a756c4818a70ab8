/** A live session's samples: their formats, and which of them are the speaker's voice. For the session's thread. */
package dev.segue.gateway.sound;
