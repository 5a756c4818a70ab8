package dev.segue.gateway.telemetry;

import dev.segue.gateway.access.Attribution;
import dev.segue.v1.Failure;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.slf4j.spi.LoggingEventBuilder;

/** A line of fields. They are in the message, and in a JSON log also beside it. */
final class LogLine {
    /** A failure's param may be a name that a caller made up, so only what is plainly a field's path is logged. */
    private static final Pattern PATH = Pattern.compile("[\\w.\\[\\]-]{1,64}");

    private final Map<String, Object> fields = new LinkedHashMap<>();

    static String code(Failure failure) {
        return failure.getCode().name().replace("FAILURE_CODE_", "").toLowerCase(Locale.ROOT);
    }

    /** An empty value is left out. */
    LogLine with(String name, Object value) {
        if (!value.equals("")) {
            fields.put(name, value);
        }
        return this;
    }

    LogLine with(Attribution whose) {
        return with("key", whose.key()).with("pipeline", whose.pipeline());
    }

    /** Never its message, which may quote the caller. */
    LogLine with(Failure failure) {
        return with("failure", code(failure))
                .with("stage", failure.getStage())
                .with("param", PATH.matcher(failure.getParam()).matches() ? failure.getParam() : "");
    }

    void writeTo(LoggingEventBuilder log) {
        LoggingEventBuilder line = log;
        StringJoiner message = new StringJoiner(" ");
        for (var field : fields.entrySet()) {
            line = line.addKeyValue(field.getKey(), field.getValue());
            message.add(field.getKey() + "=" + field.getValue());
        }
        line.log(message.toString());
    }
}
