package dev.segue.vision.backend.idefics3;

import java.util.HashMap;
import java.util.Map;

/** The pictures that live calls want. The work on one lasts for exactly as long as any call holds a share in it. */
final class Encodings {
    private record Wanted(Encoding encoding, int calls) {}

    private final Map<String, Wanted> wanted = new HashMap<>();

    /** Returns the work that is under way on the same picture, or else {@code fresh}. */
    synchronized Encoding join(Encoding fresh) {
        Wanted before = wanted.getOrDefault(fresh.key(), new Wanted(fresh, 0));
        wanted.put(fresh.key(), new Wanted(before.encoding(), before.calls() + 1));
        return before.encoding();
    }

    /** The last call to leave stops the work, and waits until it has stopped. */
    void leave(Encoding encoding) {
        if (release(encoding.key())) {
            encoding.abandon();
        }
    }

    /** One for each live call. */
    synchronized long shares() {
        return wanted.values().stream().mapToLong(Wanted::calls).sum();
    }

    private synchronized boolean release(String key) {
        return wanted.computeIfPresent(
                        key, (_, now) -> now.calls() == 1 ? null : new Wanted(now.encoding(), now.calls() - 1))
                == null;
    }
}
