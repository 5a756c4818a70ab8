package dev.segue.gateway.edge.openai;

import dev.segue.gateway.turn.RequestIds;
import dev.segue.operations.memory.RecentCache;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/**
 * What recent spoken replies said, by the audio ids with which later turns refer to them. The thinker reads words, so no
 * sound is kept. When it is full, the least recently used go first.
 */
final class SpokenReplies {
    /** As long as OpenAI keeps its own. */
    static final Duration LIFETIME = Duration.ofHours(1);

    /** About ten thousand replies of a hundred words. */
    static final int MAX_CHARS = 8 << 20;

    /** What an entry weighs beside its words. */
    private static final int ENTRY_CHARS = 128;

    /** Names a reply's audio before any of it exists. */
    record Ticket(String id, long expiresAtS) {}

    private record Said(String key, String words, long expiresAtS) {}

    private final InstantSource clock;
    private final RecentCache<String, Said> byId =
            new RecentCache<>(MAX_CHARS, (_, said) -> ENTRY_CHARS + said.words().length());

    SpokenReplies(InstantSource clock) {
        this.clock = clock;
    }

    Shelf of(String key) {
        return new Shelf(key);
    }

    /** One key's replies. */
    final class Shelf {
        private final String key;

        private Shelf(String key) {
            this.key = key;
        }

        Ticket issue() {
            return new Ticket(
                    RequestIds.fresh("audio_"), clock.instant().plus(LIFETIME).getEpochSecond());
        }

        void remember(Ticket ticket, String transcript) {
            byId.put(ticket.id(), new Said(key, transcript, ticket.expiresAtS()));
        }

        Optional<String> transcript(String id) {
            return byId.get(id)
                    .filter(said -> said.key().equals(key) && clock.instant().getEpochSecond() < said.expiresAtS())
                    .map(Said::words);
        }
    }
}
