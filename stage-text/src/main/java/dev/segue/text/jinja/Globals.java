package dev.segue.text.jinja;

import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The functions that transformers gives every template. */
final class Globals {
    private static final Pattern DATE_FIELD = Pattern.compile("%([YymdBbAaHMS])");

    private Globals() {}

    static void define(Variables scope, LocalDate today) {
        Map.<String, Arguments.Callee>of(
                        "namespace", Globals::dictionary,
                        "dict", Globals::dictionary,
                        "range", Globals::range,
                        "raise_exception",
                                arguments -> {
                                    throw new TemplateException(Values.text(arguments.get(0)), true);
                                },
                        "strftime_now", arguments -> date(arguments.text(0), today))
                .forEach(scope::set);
    }

    private static Object dictionary(Arguments arguments) {
        Map<Object, Object> map = new LinkedHashMap<>();
        arguments.positional().forEach(given -> map.putAll(Values.map(given)));
        map.putAll(arguments.named());
        return map;
    }

    private static Object range(Arguments arguments) {
        return arguments.positional().size() == 1
                ? Values.range(0, (Long) arguments.get(0), 1)
                : Values.range((Long) arguments.get(0), (Long) arguments.get(1), (Long) arguments.get(2, "step", 1L));
    }

    /** The time is always midnight, or no prompt would begin as the last one did.  */
    private static String date(String format, LocalDate today) {
        return DATE_FIELD
                .matcher(format)
                .replaceAll(field -> String.format(Locale.US, "%t" + field.group(1), today.atStartOfDay()));
    }
}
