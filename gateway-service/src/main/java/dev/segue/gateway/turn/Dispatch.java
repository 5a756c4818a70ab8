package dev.segue.gateway.turn;

import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolCallDelta;
import org.jspecify.annotations.Nullable;

/** The end of a reply's way: its text goes to the caller, and to the talker if there is a script. */
final class Dispatch implements ReplySink {
    private final Output output;
    private final @Nullable Script script;
    private int calls;

    Dispatch(Output output, @Nullable Script script) {
        this.output = output;
        this.script = script;
    }

    @Override
    public void write(String text) {
        output.text(text);
        if (script != null) {
            script.write(text);
        }
    }

    @Override
    public void call(ToolCallDelta delta) {
        boolean needsId = delta.getIndex() >= calls && delta.getId().isEmpty();
        calls = Math.max(calls, delta.getIndex() + 1);
        output.toolCall(
                needsId ? delta.toBuilder().setId(RequestIds.fresh("call_")).build() : delta);
    }

    /** For a reply that comes through filters, in place of the two above. */
    void take(Piece piece) {
        switch (piece) {
            case Piece.Passage passage -> {
                output.text(passage.text());
                if (script != null) {
                    script.write(passage);
                }
            }
            case Piece.Invocation(ToolCall call) ->
                call(ToolCallDelta.newBuilder()
                        .setIndex(calls)
                        .setId(call.getId())
                        .setName(call.getName())
                        .setArguments(call.getArguments())
                        .build());
        }
    }

    @Override
    public void end() {
        if (script != null) {
            script.end();
        }
    }
}
