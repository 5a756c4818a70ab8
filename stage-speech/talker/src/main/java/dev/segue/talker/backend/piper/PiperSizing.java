package dev.segue.talker.backend.piper;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.models.ModelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;

/** The talker's memory. */
final class PiperSizing {
    private static final long BASE_HEAP_BYTES = 64 * MIB;

    /** ONNX Runtime and espeak-ng. */
    private static final long LIBRARY_BYTES = 80 * MIB;

    /** The planner's and the vocoder's activations for the longest phrase. */
    private static final long WORKING_BYTES = 96 * MIB;

    /** A voice's quality, the last part of its name, fixes its graph; these leave room for many speakers. */
    private static final long HIGH_VOICE_BYTES = 132 * MIB;

    private static final long OTHER_VOICE_BYTES = 76 * MIB;

    /** ONNX Runtime holds a weight and its packed copy together while it loads. */
    private static final int COPIES_WHILE_LOADING = 2;

    private PiperSizing() {}

    static Footprint of(PiperBackend backend, Limits limits) {
        LongSummaryStatistics voices =
                backend.voices().stream().mapToLong(PiperSizing::voiceBytes).summaryStatistics();
        return Footprint.ofHeap(BASE_HEAP_BYTES + limits.bytesInFlight() + voices.getMax())
                .plus("weights", COPIES_WHILE_LOADING * voices.getSum())
                .plus("working memory", WORKING_BYTES)
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
    }

    private static long voiceBytes(String voice) {
        if (!voice.startsWith("/")) {
            return voice.split("@", 2)[0].endsWith("-high") ? HIGH_VOICE_BYTES : OTHER_VOICE_BYTES;
        }
        if (!Files.isRegularFile(Path.of(voice))) {
            throw ModelException.invalid("The voice file " + voice + " does not exist.");
        }
        return Path.of(voice).toFile().length();
    }
}
