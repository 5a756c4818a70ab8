package dev.segue.llama;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the library's log to the logger {@code llama.cpp}. Its information is a page per load, so that is debug. */
public final class NativeLog {
    private static final Logger log = LoggerFactory.getLogger("llama.cpp");
    private static final int WARNING = 3;
    private static final int ERROR = 4;

    /** Said of healthy starts: sequences share one pool, the library mends its own lists, and Segue chose the rest. */
    private static final Pattern HARMLESS = Pattern.compile(
            "n_ctx_(per_)?seq|special_eo[sg]_id|full-size SWA|grounding tasks|image-min-tokens|more info:");

    private volatile String firstError = "";
    private volatile boolean muted;

    NativeLog() {}

    /** Becomes the log that {@code setter} sets, for the rest of the process. */
    public void install(Llama llama, CFunction setter) {
        FunctionDescriptor descriptor = FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS, ADDRESS);
        llama.run(
                setter,
                CFunction.callback(MethodHandles.lookup(), this, "write", descriptor, Arena.global()),
                MemorySegment.NULL);
    }

    /** The first error since this was last called, or empty. It is the one that names the cause. */
    public String takeError() {
        String error = firstError;
        firstError = "";
        return error;
    }

    /** Runs a trial whose failure is an answer, and no fault. */
    public boolean quietly(BooleanSupplier trial) {
        muted = true;
        try {
            return trial.getAsBoolean();
        } finally {
            muted = false;
        }
    }

    void write(int level, MemorySegment text, MemorySegment unusedData) {
        if (muted || (level != ERROR && level != WARNING && !log.isDebugEnabled())) {
            return;
        }
        String line = text.reinterpret(Integer.MAX_VALUE).getString(0).strip();
        if (level == ERROR) {
            firstError = firstError.isEmpty() ? line : firstError;
            log.error("{}", line);
        } else if (level == WARNING && !HARMLESS.matcher(line).find()) {
            log.warn("{}", line);
        } else {
            log.debug("{}", line);
        }
    }
}
