package dev.segue.text.external;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.proto.Conversations;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.Fill;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkStart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A call's whole input, within the stage's limits. An engine takes a request whole, so nothing starts before the last fill.
 *
 * @param start with its places filled, the system prompt added, and neighbouring texts joined
 * @param cap the most tokens that the reply may have
 */
public record ThinkInput(ThinkStart start, int cap) {
    private static final int DEFAULT_CAP = 512;

    public static ThinkInput receive(
            Call<ThinkRequest, ?> call, Limits limits, String systemPrompt, boolean takesFiles) {
        ThinkRequest first = call.receive();
        ThinkStart start = first.getStart();
        if (!start.hasConversation() && !start.hasPrompt()) {
            throw SegueException.invalid("start", "A call must begin with a conversation or a prompt.");
        }
        if (start.getResumeTokenIdsCount() > 0) {
            throw SegueException.unsupported("resume_token_ids", "An external engine cannot go on from tokens.");
        }
        int cap = cap(start, limits);
        requireTextFits(start, limits);
        Map<Integer, Fill> fills = new HashMap<>();
        for (Optional<ThinkRequest> next = call.next(); next.isPresent(); next = call.next()) {
            Fill fill = next.get().getFill();
            if (!next.get().hasFill() || fills.put(fill.getPlace(), fill) != null) {
                throw SegueException.invalid("fill", "Only fills may follow the start, and one for each place.");
            }
        }
        if (start.hasConversation()) {
            Conversation whole = fill(start.getConversation(), fills, takesFiles);
            start = start.toBuilder().setConversation(whole).build();
            requireTextFits(start, limits);
            start = start.toBuilder()
                    .setConversation(Conversations.instructed(whole, systemPrompt))
                    .build();
        }
        ThinkInput input = new ThinkInput(start, cap);
        Media.requireWithinLimits(input.parts(), limits);
        return input;
    }

    public List<Part> parts() {
        return start.getConversation().getMessagesList().stream()
                .flatMap(message -> message.getPartsList().stream())
                .toList();
    }

    private static int cap(ThinkStart start, Limits limits) {
        if (!start.getSampling().hasMaxNewTokens()) {
            return start.getUntilLimit() ? limits.maxNewTokens() : Math.min(DEFAULT_CAP, limits.maxNewTokens());
        }
        long cap = Integer.toUnsignedLong(start.getSampling().getMaxNewTokens());
        if (cap < 1 || cap > limits.maxNewTokens()) {
            throw SegueException.invalid(
                    "max_new_tokens",
                    "The token cap is " + cap + ", but max_new_tokens allows 1 to " + limits.maxNewTokens() + ".");
        }
        return (int) cap;
    }

    private static Conversation fill(Conversation conversation, Map<Integer, Fill> fills, boolean takesFiles) {
        Conversation.Builder whole = Conversation.newBuilder();
        int place = 0;
        for (Message message : conversation.getMessagesList()) {
            Message.Builder filled = message.toBuilder().clearParts();
            for (Part given : message.getPartsList()) {
                boolean isPlace = (given.hasImage() || given.hasRecording()) && !takesFiles;
                Part part = isPlace ? filling(given, fills.getOrDefault(place++, Fill.getDefaultInstance())) : given;
                int last = filled.getPartsCount() - 1;
                if (part.hasText() && last >= 0 && filled.getParts(last).hasText()) {
                    filled.setParts(last, text(join(filled.getParts(last).getText(), part.getText())));
                } else {
                    filled.addParts(part);
                }
            }
            whole.addMessages(filled);
        }
        return whole.build();
    }

    private static Part filling(Part place, Fill fill) {
        if (place.hasRecording() && fill.hasTranscript()) {
            return text(fill.getTranscript());
        }
        if (place.hasImage() && fill.hasUpright()) {
            return Part.newBuilder()
                    .setImage(place.getImage().toBuilder()
                            .setData(fill.getUpright().getData()))
                    .build();
        }
        throw fill.hasView()
                ? SegueException.unsupported("image", "An external engine takes pixels: use pixels.v1 for vision.")
                : SegueException.invalid("fill", "An image or a recording has no fill of its kind.");
    }

    /** Engines put a line break between text parts, and so words do not run together here either. */
    private static String join(String before, String after) {
        boolean apart = before.isEmpty()
                || after.isEmpty()
                || Character.isWhitespace(before.charAt(before.length() - 1))
                || Character.isWhitespace(after.charAt(0));
        return before + (apart ? "" : "\n") + after;
    }

    private static void requireTextFits(ThinkStart start, Limits limits) {
        long bytes = (long) start.getPromptBytes().size() + start.getFormat().getSerializedSize();
        for (Message message : start.getConversation().getMessagesList()) {
            bytes += message.getPartsList().stream()
                    .mapToLong(part -> part.getTextBytes().size())
                    .sum();
            bytes += message.getToolCallsList().stream()
                    .mapToLong(call -> call.getSerializedSize())
                    .sum();
        }
        if (bytes > limits.maxTextBytes()) {
            throw SegueException.invalid(
                    "max_text_bytes",
                    "The request has " + bytes + " bytes of text; max_text_bytes is " + limits.maxTextBytes() + ".");
        }
    }

    private static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }
}
