package dev.segue.gateway.turn;

import dev.segue.proto.SegueException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the installed voice that a name means. */
public final class VoiceNames {
    /** Stock clients send only these. Each maps onto one installed voice, and different ones spread over them all. */
    public static final List<String> OPENAI_NAMES = List.of(
            "alloy", "ash", "ballad", "coral", "echo", "fable", "nova", "onyx", "sage", "shimmer", "verse", "marin",
            "cedar");

    private VoiceNames() {}

    public static String resolve(String name, List<String> installed) {
        return find(name, installed)
                .orElseThrow(() -> SegueException.invalid(
                        "voice",
                        "That voice is not installed. Use %s, or one of OpenAI's names such as alloy."
                                .formatted(String.join(", ", installed))));
    }

    static Optional<String> find(String name, List<String> installed) {
        if (installed.contains(name)) {
            return Optional.of(name);
        }
        String own = "_" + name.toLowerCase(Locale.ROOT);
        // Kokoro has voices named after some of them, such as af_alloy.
        Optional<String> namesake =
                installed.stream().filter(voice -> voice.endsWith(own)).findFirst();
        int alias = name.isEmpty() ? 0 : OPENAI_NAMES.indexOf(name.toLowerCase(Locale.ROOT));
        return alias < 0 || installed.isEmpty()
                ? Optional.empty()
                : namesake.or(() -> Optional.of(installed.get(alias % installed.size())));
    }
}
