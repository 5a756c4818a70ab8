package dev.segue.cli;

import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** Keeps text from a model or a server from driving the terminal. */
final class Printable {
    /** Control characters but for tab and line feed, and the marks that reorder what is shown. */
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\t\\n]]");

    private Printable() {}

    /** Shows each such character as its JSON escape, so JSON text stays valid and keeps its meaning. */
    static String text(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        "\\u" + HexFormat.of().toHexDigits(found.group().charAt(0))));
    }

    static String json(Map<String, Object> object) {
        return text(JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(object));
    }

    static String line(String text) {
        return text(text.replaceAll("[\\t\\n]+", " "));
    }
}
