package dev.segue.llama.current;

import static dev.segue.llama.current.CurrentStructs.SPEECH_INFO;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** A speech model's backbone and its mmproj. One thread at a time may use it and its {@link SpeechRun}s. */
public final class SpeechModel implements AutoCloseable {
    /** The models whose helpers stream, and take plain text. */
    enum Family {
        QWEN3_TTS(1, true),
        POCKET_TTS(2, true),
        /** Its decoder wants more of a recording than the embeddings, and takes a flush for the end of the speech. */
        CHATTERBOX(5, false);

        final int type;
        final boolean causal;

        Family(int type, boolean causal) {
            this.type = type;
            this.causal = causal;
        }
    }

    final Device device;
    final Model backbone;
    final Projector projector;
    final Family family;
    private final int sampleRateHz;
    private final List<String> stockVoices;

    public SpeechModel(Device device, List<Path> shards, Path mmproj, int threads) {
        this.device = device;
        backbone = device.load(shards);
        try {
            projector = new Projector(device, backbone, mmproj, threads, -1);
        } catch (RuntimeException e) {
            backbone.close();
            throw e;
        }
        Llama llama = device.llama();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = llama.asSegment(SpeechApi.INFO, arena, projector.pointer());
            int type = info.get(JAVA_INT, SPEECH_INFO.offset("type"));
            family = Arrays.stream(Family.values())
                    .filter(known -> known.type == type)
                    .findAny()
                    .orElseThrow(() -> {
                        projector.close();
                        return backbone.refuse(
                                shards.getFirst(), "Qwen3-TTS, Pocket TTS and Chatterbox, each with its own mmproj");
                    });
            sampleRateHz = info.get(JAVA_INT, SPEECH_INFO.offset("sample_rate"));
            stockVoices = IntStream.range(0, info.get(JAVA_INT, SPEECH_INFO.offset("n_voices")))
                    .mapToObj(index -> llama.asString(SpeechApi.VOICE_NAME, projector.pointer(), index))
                    .toList();
        }
    }

    public int sampleRateHz() {
        return sampleRateHz;
    }

    /** The rate at which it takes a recording to imitate, if it can. */
    public OptionalInt clonesAt() {
        return projector.hearsAt();
    }

    public List<String> stockVoices() {
        return stockVoices;
    }

    public Optional<VoicePrint> stockVoice(String name) {
        return stockVoices.contains(name) ? Optional.of(new VoicePrint.Stock(name)) : Optional.empty();
    }

    /** Takes samples at {@link #clonesAt}, and throws {@link CancellationException} if it is {@code stopped}. */
    public VoicePrint encode(float[] samples, BooleanSupplier stopped) {
        if (!family.causal) {
            return new VoicePrint.Samples(samples);
        }
        try (Chunks chunks = projector
                .splitSound(samples)
                .orElseThrow(() -> new IllegalStateException("libmtmd could not take the recording: "
                        + device.llama().log().takeError()))) {
            FloatBuffer encoded = projector
                    .encode(chunks.chunks().getFirst(), stopped)
                    .order(ByteOrder.nativeOrder())
                    .asFloatBuffer();
            float[] rows = new float[encoded.remaining()];
            encoded.get(rows);
            return new VoicePrint.Embeddings(rows, backbone.width());
        }
    }

    /** Its runs must be closed first. */
    @Override
    public void close() {
        projector.close();
        backbone.close();
    }
}
