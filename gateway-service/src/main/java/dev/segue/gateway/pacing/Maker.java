package dev.segue.gateway.pacing;

/** The two stages whose work can wait. */
public enum Maker {
    THINKER,
    TALKER
}
