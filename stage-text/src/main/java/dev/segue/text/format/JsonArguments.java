package dev.segue.text.format;

/** Passes on arguments that are JSON already, and finds their end. */
final class JsonArguments implements ArgumentReader {
    private int nesting;
    private boolean inString;
    private boolean escaped;
    private boolean done;

    @Override
    public int read(StringBuilder held, int from, StringBuilder arguments) {
        int at = from;
        while (at < held.length() && !done) {
            char next = held.charAt(at++);
            if (nesting == 0 && next != '{') {
                continue;
            }
            arguments.append(next);
            if (inString) {
                inString = escaped || next != '"';
                escaped = !escaped && next == '\\';
            } else if (next == '"') {
                inString = true;
            } else if (next == '{') {
                nesting++;
            } else if (next == '}') {
                done = --nesting == 0;
            }
        }
        return at;
    }

    @Override
    public boolean isDone() {
        return done;
    }
}
