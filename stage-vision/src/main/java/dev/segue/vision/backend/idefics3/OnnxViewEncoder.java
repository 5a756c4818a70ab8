package dev.segue.vision.backend.idefics3;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.ByteString;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Map;

/** Runs the graph that {@link Idefics3Recipe} built. */
final class OnnxViewEncoder implements ViewEncoder {
    private final Idefics3Config config;
    private final OnnxSession session;
    private final FloatBuffer patches;
    /** Each patch's place in the view, counted row by row. The patches of one token come together. */
    private final LongBuffer positions;

    OnnxViewEncoder(Idefics3Config config, OnnxSession session) {
        this.config = config;
        this.session = session;
        this.patches =
                direct(config.patches() * config.patchValues() * Float.BYTES).asFloatBuffer();
        this.positions = direct(config.patches() * Long.BYTES).asLongBuffer();
        int group = config.groupSide();
        int tokensPerSide = config.patchesPerSide() / group;
        for (int patch = 0; patch < config.patches(); patch++) {
            int token = patch / config.patchesPerToken();
            int inToken = patch % config.patchesPerToken();
            long row = (long) (token / tokensPerSide) * group + inToken / group;
            long column = (long) (token % tokensPerSide) * group + inToken % group;
            positions.put(patch, row * config.patchesPerSide() + column);
        }
    }

    @Override
    public int tokens() {
        return config.tokens();
    }

    @Override
    public ByteString encode(Picture view, RunControl control) {
        cut(view);
        return run(config.patches(), control);
    }

    /** Takes one token through the graph, which touches every weight at a small part of a view's cost. */
    void warmUp() {
        cut(Picture.white(new Size(config.viewSide(), config.viewSide())));
        run(config.patchesPerToken(), new RunControl());
    }

    private void cut(Picture view) {
        int side = config.patchSide();
        float[] values = new float[config.patchValues()];
        for (int patch = 0; patch < config.patches(); patch++) {
            int position = (int) positions.get(patch);
            normalise(
                    view, position % config.patchesPerSide() * side, position / config.patchesPerSide() * side, values);
            patches.put(patch * values.length, values);
        }
    }

    /** One patch, a channel at a time, as a convolution's kernel is laid out. */
    private void normalise(Picture view, int left, int top, float[] into) {
        int at = 0;
        for (int channel = 0; channel < 3; channel++) {
            float mean = config.mean().get(channel);
            float deviation = config.deviation().get(channel);
            for (int y = top; y < top + config.patchSide(); y++) {
                for (int x = left; x < left + config.patchSide(); x++) {
                    into[at++] = (view.sample(x, y, channel) / 255f - mean) / deviation;
                }
            }
        }
    }

    private ByteString run(int count, RunControl control) {
        try (OnnxTensor values = OnnxSession.tensor(
                        patches.slice(0, count * config.patchValues()), 1, count, config.patchValues());
                OnnxTensor places = OnnxSession.tensor(positions.slice(0, count), 1, count);
                OrtSession.Result result = session.run(
                        Map.of(Idefics3Recipe.PATCHES, values, Idefics3Recipe.POSITIONS, places), control)) {
            // ONNX Runtime has only little-endian builds, so its bytes are already in the contract's order.
            return ByteString.copyFrom(((OnnxTensor) result.get(0)).getByteBuffer());
        }
    }

    @Override
    public void close() {
        session.close();
    }

    private static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }
}
