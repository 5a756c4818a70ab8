package dev.segue.llama;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** The chat formats that llama.cpp recognises from a template's source, and writes without running it. */
public final class KnownTemplates {
    public record Turn(String role, String text) {}

    private KnownTemplates() {}

    /** Empty if the library does not recognise {@code source}. */
    public static Optional<String> render(Llama llama, String source, List<Turn> turns, boolean promptReply) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment messages = arena.allocate(ADDRESS, 2L * turns.size());
            for (int i = 0; i < turns.size(); i++) {
                Turn turn = turns.get(i);
                messages.setAtIndex(ADDRESS, 2L * i, arena.allocateFrom(turn.role()));
                // A C string would end at a NUL, and lose the rest.
                messages.setAtIndex(
                        ADDRESS, 2L * i + 1, arena.allocateFrom(turn.text().replace('\0', ' ')));
            }
            MemorySegment template = arena.allocateFrom(source);
            long count = turns.size();
            int length =
                    llama.asInt(Api.CHAT_APPLY_TEMPLATE, template, messages, count, promptReply, MemorySegment.NULL, 0);
            if (length < 0) {
                return Optional.empty();
            }
            MemorySegment text = arena.allocate(length);
            llama.run(Api.CHAT_APPLY_TEMPLATE, template, messages, count, promptReply, text, length);
            return Optional.of(new String(text.toArray(JAVA_BYTE), UTF_8));
        }
    }
}
