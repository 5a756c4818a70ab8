package dev.segue.text.format;

/** Reads one call's arguments as they stream, and writes them as JSON. */
interface ArgumentReader {
    /** Reads as far as it can, up to the end of the arguments, and returns where it stopped. */
    int read(StringBuilder held, int from, StringBuilder arguments);

    boolean isDone();
}
