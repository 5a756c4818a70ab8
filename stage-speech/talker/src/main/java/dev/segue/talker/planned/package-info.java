/**
 * Voices that time a whole passage before they make any of it, as Piper's and Kokoro's do. Such a voice can make any
 * window of the passage by itself, so it starts early, times its words, and goes on from any sample.
 */
package dev.segue.talker.planned;
