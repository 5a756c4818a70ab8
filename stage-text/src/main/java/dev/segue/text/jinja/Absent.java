package dev.segue.text.jinja;

/** The two ways in which a value can be missing. No value is ever Java's null. */
enum Absent {
    NONE,
    UNDEFINED
}
