package dev.segue.text.format;

import dev.segue.v1.ToolCallDelta;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a model's output into text and tool calls as it streams. Text is held back only while it may be the start of a
 * call, and what the pieces add up to does not depend on how the output is cut. Not thread-safe.
 */
public final class ReplyParser {
    /** What some output adds to the reply. Either side may be empty. Calls have no ids. */
    public record Piece(String text, List<ToolCallDelta> toolCalls) {}

    /** What the grammar lets a reply be. */
    enum Expect {
        TEXT,
        TEXT_THEN_CALLS,
        JSON_OR_CALLS,
        CALLS
    }

    private final Map<String, TaggedCall> tagged;
    private final Pattern head;
    private final Pattern commitment;
    private final StringBuilder held = new StringBuilder();
    private Expect expect;
    private int calls;
    private @Nullable ArgumentReader arguments;

    /** {@code tagged} has those of the tools that are called in tags. */
    ReplyParser(List<String> tools, Map<String, TaggedCall> tagged, Expect expect) {
        this.tagged = tagged;
        this.head = CallSyntax.head(tools, tagged.keySet());
        this.commitment = CallSyntax.commitment(tools);
        this.expect = expect;
    }

    /** Takes the next output, which must be whole characters. */
    @SuppressWarnings("JdkObsolete") // hitEnd is for streaming, and this streams.
    public Piece accept(String output) {
        held.append(output);
        StringBuilder text = new StringBuilder();
        List<ToolCallDelta> deltas = new ArrayList<>();
        Matcher matcher = head.matcher(held);
        int at = 0;
        while (at < held.length()) {
            if (expect == Expect.TEXT) {
                text.append(held, at, held.length());
                at = held.length();
            } else if (arguments != null) {
                at = readArguments(arguments, at, deltas);
                if (!arguments.isDone()) {
                    break;
                }
                arguments = null;
            } else if (matcher.region(at, held.length()).lookingAt()) {
                boolean inTags = matcher.group(1) == null;
                String name = matcher.group(inTags ? 2 : 1);
                deltas.add(ToolCallDelta.newBuilder()
                        .setIndex(calls++)
                        .setName(name)
                        .build());
                at = matcher.end();
                arguments = inTags ? Objects.requireNonNull(tagged.get(name)).newReader() : new JsonArguments();
                expect = Expect.CALLS;
            } else if (matcher.hitEnd()) {
                break;
            } else if (expect == Expect.JSON_OR_CALLS) {
                expect = Expect.TEXT;
            } else {
                // Between calls there are only closing braces, tags and spaces.
                if (expect == Expect.TEXT_THEN_CALLS) {
                    text.append(held.charAt(at));
                }
                at++;
            }
        }
        held.delete(0, at);
        return new Piece(text.toString(), List.copyOf(deltas));
    }

    /** Ends the output, and releases what was held back unless it is a call that the token cap cut short. */
    public Piece finish() {
        String text = inCall() ? "" : held.toString();
        held.setLength(0);
        return new Piece(text, List.of());
    }

    /** Whether a call has been reported. */
    public boolean calledTool() {
        return calls > 0;
    }

    /** Whether the rest of the output can only be calls. */
    public boolean inCall() {
        return expect == Expect.CALLS || commitment.matcher(held).find();
    }

    private int readArguments(ArgumentReader reader, int from, List<ToolCallDelta> deltas) {
        StringBuilder json = new StringBuilder();
        int at = reader.read(held, from, json);
        if (!json.isEmpty()) {
            // A delta that is here already is this call's first.
            ToolCallDelta.Builder delta =
                    deltas.isEmpty() ? ToolCallDelta.newBuilder().setIndex(calls - 1) : deltas.removeLast().toBuilder();
            deltas.add(delta.setArguments(json.toString()).build());
        }
        return at;
    }
}
