package dev.segue.text.prompt;

import dev.segue.llama.Model;
import dev.segue.v1.ImageView;
import dev.segue.v1.RowPositions;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a view must be for a model to read it. Any fault that got past these would fail or spoil a step that others share.
 *
 * @param maxBidirectionalRows the largest view that can be computed in one step; 0 if the engine has only causal attention
 */
public record ViewRules(int width, int vocabularySize, boolean multiAxis, int maxBidirectionalRows) {
    /**
     * The bits of the largest float16. Real embeddings stay under a thousand. One that overflows would leave NaN in the
     * pool, and since masked cells are multiplied by zero rather than skipped, that would spoil every other sequence.
     */
    private static final int MAX_MAGNITUDE_BITS = Float.floatToIntBits(65_504);

    private static final String SAME_MODEL = " The vision stage and the thinker must run the same model";

    public static ViewRules of(Model model, int maxBidirectionalRows) {
        return new ViewRules(model.width(), model.vocabulary().size(), model.isMultiAxis(), maxBidirectionalRows);
    }

    /** What is wrong with the view, as the end of a sentence about its place. */
    Optional<String> fault(ImageView view) {
        if (view.getTokens() <= 0 || view.getEmbeddings().size() != (long) view.getTokens() * width * Float.BYTES) {
            return Optional.of(("has a view of %d bytes for %d tokens, but the thinker's embeddings are %d floats wide."
                            + SAME_MODEL)
                    .formatted(view.getEmbeddings().size(), view.getTokens(), width));
        }
        if (Stream.concat(view.getBeforeIdsList().stream(), view.getAfterIdsList().stream())
                .anyMatch(id -> id < 0 || id >= vocabularySize)) {
            return Optional.of("has a view with a token that the thinker does not know." + SAME_MODEL);
        }
        if (view.hasPositions() && !(multiAxis && isOrdered(view))) {
            return Optional.of("has a view with positions that the thinker cannot take." + SAME_MODEL);
        }
        if (view.getBidirectional() && view.getTokens() > maxBidirectionalRows) {
            return Optional.of(
                    ("has a view of %d tokens that must be computed in one step, and the thinker computes %d."
                                    + " Use llamacpp.text.v2, and raise max_num_batched_tokens")
                            .formatted(view.getTokens(), maxBidirectionalRows));
        }
        return isInRange(view) ? Optional.empty() : Optional.of("has a view with an embedding that is out of range");
    }

    private static boolean isOrdered(ImageView view) {
        RowPositions positions = view.getPositions();
        int count = view.getTokens() * ViewRows.AXES;
        if (positions.getValuesCount() != count
                || positions.getAbsoluteCount() != count
                || positions.getValues(0) != 0) {
            return false;
        }
        int time = 0;
        for (int at = 0; at < count; at += ViewRows.AXES) {
            if (positions.getValues(at) < time || positions.getAbsolute(at)) {
                return false;
            }
            time = positions.getValues(at);
        }
        return time < positions.getSpan() && positions.getSpan() <= view.getTokens();
    }

    /** Without its sign a float orders as its bits do, with NaN highest; and a loop over integers is vectorised. */
    private boolean isInRange(ImageView view) {
        IntBuffer values = view.getEmbeddings()
                .asReadOnlyByteBuffer()
                .order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer();
        int[] row = new int[width];
        while (values.hasRemaining()) {
            values.get(row);
            if (largestMagnitude(row) > MAX_MAGNITUDE_BITS) {
                return false;
            }
        }
        return true;
    }

    private static int largestMagnitude(int[] floatBits) {
        int largest = 0;
        for (int bits : floatBits) {
            largest = Math.max(largest, bits & Integer.MAX_VALUE);
        }
        return largest;
    }
}
