package dev.segue.cli;

import dev.segue.proto.SegueException;

/** What the command's exit status tells a script. */
final class ExitCode {
    static final int OK = 0;

    /** The mesh could not start, or the reply did not finish. */
    static final int FAILED = 1;

    /** The arguments, an input file or the request is wrong, and would be again. */
    static final int BAD_INPUT = 2;

    /** No mesh answered, or it had no room. Trying again may work. */
    static final int UNAVAILABLE = 3;

    /** As a shell reports Ctrl-C. */
    static final int INTERRUPTED = 130;

    private ExitCode() {}

    static int of(Exception error) {
        if (error instanceof CommandException own) {
            return own.exitCode();
        }
        if (!(error instanceof SegueException refusal)) {
            return FAILED;
        }
        return switch (refusal.code()) {
            case FAILURE_CODE_INVALID_REQUEST,
                    FAILURE_CODE_UNSUPPORTED,
                    FAILURE_CODE_UNAUTHENTICATED,
                    FAILURE_CODE_FORBIDDEN -> BAD_INPUT;
            case FAILURE_CODE_FULL, FAILURE_CODE_UNAVAILABLE -> UNAVAILABLE;
            default -> FAILED;
        };
    }
}
