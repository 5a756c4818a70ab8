package dev.segue.text.prompt;

import dev.segue.llama.Vocabulary;
import dev.segue.llama.Vocabulary.Control;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;

/**
 * Text in which control tokens count, and the escape that keeps users' text in it from being any.
 *
 * <p>Users' text goes through the template as it is, so that the template can trim it and a word can take the space
 * before it, as with transformers. Only a guard is put before each character that could begin a control token. Guards
 * are Unicode noncharacters, which exist for such private use, and are gone before anything is tokenised.
 */
final class Markup {
    /** Stands where a transcript is yet to come. */
    static final char PENDING = '\uFDD1';

    /** Stands where the views of a picture or a sound go. */
    static final char MEDIA = '\uFDD2';

    private static final char GUARD = '\uFDD0';
    private static final char REPLACEMENT = '\uFFFD';

    private final Vocabulary vocabulary;
    private final Map<String, Control> bySpelling = new HashMap<>();
    private final BitSet firstChars = new BitSet();
    private final List<Integer> lengths;
    private final List<String> markers;

    Markup(Vocabulary vocabulary) {
        this.vocabulary = vocabulary;
        for (Control control : vocabulary.controls()) {
            if (!control.spelling().isBlank()) {
                bySpelling.put(control.spelling(), control);
                firstChars.set(control.spelling().charAt(0));
            }
        }
        markers = vocabulary.markers();
        markers.forEach(marker -> firstChars.set(marker.charAt(0)));
        lengths = bySpelling.keySet().stream()
                .map(String::length)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    /** Whether {@code markup} begins with a control token or a marker, and so cannot be forged. */
    boolean isStructure(String markup) {
        return !markup.isEmpty()
                && (controlAt(markup, 0).isPresent() || markers.stream().anyMatch(markup::startsWith));
    }

    /** Text that is markup already, as a templated prompt is, without the characters that stand for places. */
    static String withoutPlaces(String markup) {
        return markup.replace(PENDING, REPLACEMENT).replace(MEDIA, REPLACEMENT);
    }

    /** Markup that reads as {@code text} and holds no control token or marker, nor the start of one. */
    String plain(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (firstChars.get(next)) {
                escaped.append(GUARD);
            }
            escaped.append(next == GUARD || next == PENDING || next == MEDIA ? REPLACEMENT : next);
        }
        return escaped.toString();
    }

    /** Puts {@link #MEDIA} wherever the template, and no user, has written {@code placeholder}. */
    static String markMedia(String markup, String placeholder) {
        return markup.replaceAll("(?<!" + GUARD + ")" + Pattern.quote(placeholder), String.valueOf(MEDIA));
    }

    void tokenize(String markup, IntConsumer tokens) {
        StringBuilder run = new StringBuilder();
        int at = 0;
        while (at < markup.length()) {
            Optional<Control> found = controlAt(markup, at);
            if (found.isEmpty()) {
                run.append(markup.charAt(at++));
                continue;
            }
            Control control = found.get();
            tokenizeRun(control.stripsBefore() ? run.toString().stripTrailing() : run.toString(), tokens);
            run.setLength(0);
            tokens.accept(control.id());
            at += control.spelling().length();
            while (control.stripsAfter() && at < markup.length() && Character.isWhitespace(markup.charAt(at))) {
                at++;
            }
        }
        tokenizeRun(run.toString(), tokens);
    }

    /** The library finds markers in any text, so one that is guarded is given to it in two parts. */
    private void tokenizeRun(String guarded, IntConsumer tokens) {
        String text = guarded.replace(String.valueOf(GUARD), "");
        int from = 0;
        int guards = 0;
        for (int guard = guarded.indexOf(GUARD); guard >= 0; guard = guarded.indexOf(GUARD, guard + 1)) {
            int at = guard - guards++;
            if (markers.stream().anyMatch(marker -> text.startsWith(marker, at))) {
                vocabulary.tokenize(text.substring(from, at + 1), tokens);
                from = at + 1;
            }
        }
        vocabulary.tokenize(text.substring(from), tokens);
    }

    /** The longest control token that starts there. */
    private Optional<Control> controlAt(String markup, int at) {
        if (firstChars.get(markup.charAt(at)) && (at == 0 || markup.charAt(at - 1) != GUARD)) {
            for (int length : lengths) {
                Control control =
                        at + length > markup.length() ? null : bySpelling.get(markup.substring(at, at + length));
                if (control != null) {
                    return Optional.of(control);
                }
            }
        }
        return Optional.empty();
    }
}
