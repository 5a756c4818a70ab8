package dev.segue.gateway.session;

import dev.segue.gateway.sound.Reel;
import dev.segue.media.Pcm16;
import dev.segue.proto.SegueException;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import dev.segue.v1.ToolCall;
import dev.segue.v1.Usage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a history within its tokens. The gateway has no tokeniser, so it estimates, and scales the estimate up by what
 * the thinker last counted. Half leaves at once, because whatever stays must be prefilled again.
 */
final class Budget {
    private static final int BYTES_PER_TOKEN = 4;

    /** A role's name and the end of its message. */
    private static final int MESSAGE_TOKENS = 4;

    /** Models that take sound as it is spend about 25 tokens on a second of it. */
    private static final int RECORDING_BYTES_PER_TOKEN = Reel.RATE_HZ * Pcm16.BYTES_PER_SAMPLE / 25;

    private final History history;
    private final SessionLimits limits;
    private double scale = 1;

    Budget(History history, SessionLimits limits) {
        this.history = history;
        this.limits = limits;
    }

    void learn(GenerateRequest request, Usage usage) {
        if (usage.getPromptTokens() > 0) {
            scale = Math.max(1, (double) usage.getPromptTokens() / estimate(request));
        }
    }

    /** Refuses a message whose text alone is plainly more than the thinker takes. */
    void check(Message message) {
        long tokens = message.getPartsList().stream()
                        .mapToLong(part -> part.getTextBytes().size())
                        .sum()
                / BYTES_PER_TOKEN;
        if (limits.contextTokens() > 0 && tokens > limits.contextTokens()) {
            throw SegueException.invalid(
                    "context_tokens",
                    "The item has about %d tokens, and the thinker takes %d in all."
                            .formatted(tokens, limits.contextTokens()));
        }
    }

    /**
     * For a request that was too long for the thinker. An item that is most of it leaves, and the others stay.
     *
     * @return whether there was one
     */
    boolean dropOverlong(GenerateRequest request) {
        Optional<Entry> overlong = history.entries().stream()
                .max(Comparator.comparingDouble(this::tokens))
                .filter(entry -> 2 * estimate(entry.message()) > estimate(request));
        overlong.ifPresent(history::remove);
        return overlong.isPresent();
    }

    /** For the moment after a reply, when there is time to prefill what stays. */
    void trimIfSpent() {
        trimAbove(limits.historyTokens());
    }

    /**
     * For any other moment: a client may add far more than the budget without asking for a reply. The latest turn does
     * not count, since the thinker may yet refuse it.
     */
    void trimIfOverrun() {
        double latest = turns(history.entries()).reversed().stream()
                .limit(1)
                .flatMap(List::stream)
                .mapToDouble(this::tokens)
                .sum();
        trimAbove(2L * limits.historyTokens() + latest);
        List<Entry> pictured = new ArrayList<>(history.entries());
        pictured.removeIf(entry -> entry.images().isEmpty());
        int images = pictured.stream().mapToInt(entry -> entry.images().size()).sum();
        while (images > limits.maxImages()) {
            images -= pictured.getFirst().images().size();
            history.retire(pictured.removeFirst());
        }
    }

    /** The latest turn always stays, and so does the latest picture, which later turns may still be about. */
    private void trimAbove(double tokens) {
        List<Entry> entries = history.entries().stream()
                .dropWhile(entry -> entry.role() == Role.ROLE_SYSTEM)
                .toList();
        double held = entries.stream().mapToDouble(this::tokens).sum();
        if (held <= tokens) {
            return;
        }
        Optional<Entry> picture = entries.reversed().stream()
                .filter(entry -> !entry.images().isEmpty())
                .findFirst()
                .filter(entry ->
                        entry.isImageAlone() && entry.images().getFirst().getDetail() != ImageDetail.IMAGE_DETAIL_HIGH);
        List<List<Entry>> turns = turns(entries);
        while (turns.size() > 1 && held > limits.historyTokens() / 2.0) {
            for (Entry entry : turns.removeFirst()) {
                if (!picture.equals(Optional.of(entry))) {
                    held -= tokens(entry);
                    history.retire(entry);
                }
            }
        }
    }

    /** A turn is what the user gave, and all that answered it. Images at the very end are not a turn yet. */
    private static List<List<Entry>> turns(List<Entry> entries) {
        List<List<Entry>> turns = new ArrayList<>();
        Entry previous = null;
        List<Entry> images = new ArrayList<>();
        for (Entry entry : entries) {
            if (entry.isImageAlone()) {
                images.add(entry);
                continue;
            }
            if (previous == null
                    || (entry.role() == Role.ROLE_USER
                            && (previous.role() != Role.ROLE_USER || (previous.isSpoken() && entry.isSpoken())))) {
                turns.add(new ArrayList<>());
            }
            turns.getLast().addAll(images);
            turns.getLast().add(entry);
            images.clear();
            previous = entry;
        }
        return turns;
    }

    private double tokens(Entry entry) {
        return scale * estimate(entry.message());
    }

    private long estimate(GenerateRequest request) {
        return request.getFormat().getSerializedSize() / BYTES_PER_TOKEN
                + request.getConversation().getMessagesList().stream()
                        .mapToLong(this::estimate)
                        .sum();
    }

    private long estimate(Message message) {
        long tokens = MESSAGE_TOKENS;
        for (Part part : message.getPartsList()) {
            tokens += part.hasImage()
                    ? limits.imageTokens()
                    : part.getSerializedSize() / (part.hasRecording() ? RECORDING_BYTES_PER_TOKEN : BYTES_PER_TOKEN);
        }
        for (ToolCall call : message.getToolCallsList()) {
            tokens += call.getSerializedSize() / BYTES_PER_TOKEN;
        }
        return tokens;
    }
}
