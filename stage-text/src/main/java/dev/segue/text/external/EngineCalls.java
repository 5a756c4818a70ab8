package dev.segue.text.external;

import dev.segue.proto.SegueException;
import dev.segue.relay.EngineErrors;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.ToolChoice;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Brings an engine's tool call deltas to the contract's form. Some engines repeat the id and name in every delta, and
 * some give every call the same index and tell them apart only by id.
 */
public final class EngineCalls {
    private static final int MAX_CALLS = 128;

    private record Known(int index, String id) {}

    private final Map<Integer, Known> byEngineIndex = new HashMap<>();
    private final ReplyFormat format;
    private int count;

    EngineCalls(ReplyFormat format) {
        this.format = format;
    }

    public static boolean mayCall(ReplyFormat format, String tool) {
        return format.getToolChoice() != ToolChoice.TOOL_CHOICE_NONE
                && (format.getRequiredTool().isEmpty()
                        || format.getRequiredTool().equals(tool))
                && format.getToolsList().stream()
                        .anyMatch(offered -> offered.getName().equals(tool));
    }

    /** Empty for a call after the only one that was asked for. Fails on a call that the request forbids. */
    Optional<ToolCallDelta> read(JsonNode delta) {
        int engineIndex = delta.path("index").asInt(0);
        String id = delta.path("id").stringValue("");
        JsonNode arguments = delta.at("/function/arguments");
        ToolCallDelta.Builder piece = ToolCallDelta.newBuilder()
                .setArguments(arguments.isObject() ? arguments.toString() : arguments.stringValue(""));
        String name = delta.at("/function/name").stringValue("");
        Known known = byEngineIndex.get(engineIndex);
        if (known == null || (!name.isEmpty() && !id.isEmpty() && !id.equals(known.id()))) {
            if (name.isEmpty() || count == MAX_CALLS) {
                throw EngineErrors.malformed("a tool call without a name, or more than " + MAX_CALLS + " calls");
            }
            if (!mayCall(format, name)) {
                throw SegueException.unsupported(
                        "tool_choice", "The engine called a tool that the request does not allow.");
            }
            known = new Known(count++, id);
            byEngineIndex.put(engineIndex, known);
            piece.setId(id).setName(name);
        }
        return format.getSingleToolCall() && known.index() > 0
                ? Optional.empty()
                : Optional.of(piece.setIndex(known.index()).build());
    }

    boolean any() {
        return count > 0;
    }
}
