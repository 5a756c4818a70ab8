package dev.segue.gateway.turn;

import com.google.common.base.Suppliers;
import dev.segue.phrasing.Diction;
import dev.segue.phrasing.Phraser;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolCallDelta;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Cuts a reply into pieces for filters. Text is cut where the talker would cut it anyway, so a filter that changes
 * nothing holds the voice up only for its own answer. Tool calls are held until they are whole.
 */
final class Passages implements ReplySink {
    private final Supplier<Phraser> phraser;
    private final Feed<Piece> pieces;
    private final StringBuilder uncut = new StringBuilder();
    private final SortedMap<Integer, ToolCall.Builder> calls = new TreeMap<>();
    private int cutChars;

    Passages(Supplier<Diction> diction, Feed<Piece> pieces) {
        this.phraser = Suppliers.memoize(() -> new Phraser(diction.get()))::get;
        this.pieces = pieces;
    }

    @Override
    public void write(String text) {
        uncut.append(text);
        phraser.get().accept(text).forEach(this::cut);
    }

    @Override
    public void call(ToolCallDelta delta) {
        ToolCall.Builder call = calls.computeIfAbsent(
                delta.getIndex(),
                _ -> ToolCall.newBuilder().setId(delta.getId()).setName(delta.getName()));
        call.setArguments(call.getArguments() + delta.getArguments());
    }

    @Override
    public void end() {
        phraser.get().finish().forEach(this::cut);
        if (!uncut.isEmpty()) {
            pieces.add(new Piece.Passage(uncut.toString(), List.of()));
        }
        calls.values().forEach(call -> pieces.add(new Piece.Invocation(call.build())));
        pieces.end();
    }

    private void cut(dev.segue.phrasing.Phrase phrase) {
        int chars = phrase.words().getLast().end() - cutChars;
        pieces.add(new Piece.Passage(uncut.substring(0, chars), List.of(phrase.shifted(-cutChars))));
        uncut.delete(0, chars);
        cutChars += chars;
    }
}
