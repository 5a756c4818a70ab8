package dev.segue.gateway.turn;

import dev.segue.phrasing.Diction;
import dev.segue.phrasing.LanguageGuess;
import dev.segue.v1.Abilities;
import dev.segue.v1.ToolCallDelta;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Settles which voice says a reply. That is known from the start unless the talker has voices in several languages and
 * the request left the choice open: then the reply's first words are held until they show their language.
 */
final class Casting {
    private final VoiceChoice asked;
    private final Abilities talker;
    private final Map<String, String> lexicon;

    /** The first voice of each language, or the one asked for. */
    private final Map<String, String> byLanguage = new LinkedHashMap<>();

    private final Feed<String> settled = new Feed<>(1);

    /** {@code talker} is empty for a reply that is not spoken. */
    Casting(VoiceChoice asked, Abilities talker, Map<String, String> lexicon) {
        this.asked = asked;
        this.talker = talker;
        this.lexicon = lexicon;
        if (asked.followsLanguage() && !localeOf(asked.name()).getLanguage().isEmpty()) {
            Stream.concat(Stream.of(asked.name()), talker.getVoicesList().stream())
                    .forEach(voice -> byLanguage.putIfAbsent(localeOf(voice).getLanguage(), voice));
        }
        if (byLanguage.size() < 2) {
            settle(asked.name());
        }
    }

    /** Waits until it is settled. */
    String awaitVoice(Scope scope) {
        return settled.await(0, scope).orElseThrow();
    }

    /** The voice's. Asking settles it. A reply that is not spoken is cut into phrases as English is. */
    Diction diction() {
        settle(asked.name());
        return new Diction(
                talker.getVoicesCount() == 0 ? Locale.ENGLISH : localeOf(asked.upload() == null ? settled.get(0) : ""),
                lexicon);
    }

    /** Looks at the text so far, and returns whether the voice is settled. It always is, once the text is {@code whole}. */
    boolean hear(CharSequence text, boolean whole) {
        if (settled.size() == 0) {
            LanguageGuess.among(byLanguage.keySet())
                    .of(text, localeOf(asked.name()).getLanguage(), whole)
                    .ifPresent(language -> settle(byLanguage.getOrDefault(language, asked.name())));
        }
        return settled.size() > 0;
    }

    /** Gives {@code next} nothing until the voice is settled. */
    ReplySink before(ReplySink next) {
        return new ReplySink() {
            private final StringBuilder held = new StringBuilder();

            @Override
            public void write(String text) {
                held.append(text);
                release(false);
            }

            @Override
            public void call(ToolCallDelta delta) {
                release(true);
                next.call(delta);
            }

            @Override
            public void end() {
                release(true);
                next.end();
            }

            private void release(boolean whole) {
                if (hear(held, whole)) {
                    next.write(held.toString());
                    held.setLength(0);
                }
            }
        };
    }

    private synchronized void settle(String voice) {
        if (settled.size() == 0) {
            settled.add(voice);
        }
    }

    private Locale localeOf(String voice) {
        return Locale.forLanguageTag(talker.getVoiceLanguagesOrDefault(voice, ""));
    }
}
