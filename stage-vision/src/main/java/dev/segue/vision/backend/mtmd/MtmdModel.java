package dev.segue.vision.backend.mtmd;

import com.google.protobuf.ByteString;
import dev.segue.llama.Model;
import dev.segue.llama.current.Chunks;
import dev.segue.llama.current.CurrentLibrary;
import dev.segue.llama.current.Device;
import dev.segue.llama.current.Projector;
import dev.segue.models.GgufSet;
import dev.segue.proto.SegueException;
import dev.segue.v1.ImageView;
import dev.segue.vision.image.Picture;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/** A loaded mmproj, with the vocabulary of its language model. Any thread may split, and one encode. */
public final class MtmdModel implements AutoCloseable {

    private final Device device;
    private final Model vocabulary;
    private final Projector projector;

    public MtmdModel(MtmdBackend backend, GgufSet.Pair sources, int threads) {
        device = Device.of(CurrentLibrary.open(backend.library().requireFolder()), backend.gpu());
        vocabulary = device.describe(sources.model().paths());
        try {
            projector = new Projector(
                    device, vocabulary, sources.projector().paths().getFirst(), threads, backend.imageMaxTokens());
        } catch (RuntimeException e) {
            vocabulary.close();
            throw e;
        }
    }

    public String device() {
        return device.description();
    }

    public boolean sees() {
        return projector.sees();
    }

    /** The rate in hertz at which it takes sound, if it does. */
    public OptionalInt hearsAt() {
        return projector.hearsAt();
    }

    public Chunks split(Picture picture) {
        return projector
                .splitPicture(picture.size().width(), picture.size().height(), picture.rgb())
                .orElseThrow(() -> SegueException.invalid(
                        "image", "The model cannot take a picture of " + picture.size() + " pixels."));
    }

    public Chunks split(float[] samples) {
        return projector
                .splitSound(samples)
                .orElseThrow(() -> SegueException.invalid("recording", "The recording is too short for the model."));
    }

    /** Encodes the chunk at {@code index}. {@code key} stands for the model and all that was split. */
    public ImageView encode(Chunks split, int index, String key, BooleanSupplier stopped) {
        Chunks.Chunk chunk = split.chunks().get(index);
        int count = split.chunks().size();
        ImageView.Builder view = ImageView.newBuilder()
                .setIndex(index)
                .setCount(count)
                .setKey(viewKey(key, index))
                .addAllBeforeIds(chunk.before())
                .addAllAfterIds(index == count - 1 ? split.after() : List.of())
                .setTokens(chunk.tokens())
                .setBidirectional(chunk.bidirectional())
                .setEmbeddings(ByteString.copyFrom(projector.encode(chunk, stopped)));
        if (!chunk.positions().isEmpty()) {
            view.getPositionsBuilder()
                    .addAllValues(chunk.positions())
                    .addAllAbsolute(chunk.absolute())
                    .setSpan(chunk.span());
        }
        return view.build();
    }

    public static String viewKey(String key, int index) {
        return key + "-" + index;
    }

    @Override
    public void close() {
        projector.close();
        vocabulary.close();
    }
}
