package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import java.util.List;

/** The network as the search sees it: audio and tokens in, logits out. */
interface Acoustics {
    /**
     * Encodes 16 kHz samples in a full window, of which all but the first {@code positions} of 20 ms must be silence. This and each later step
     * throw {@link java.util.concurrent.CancellationException} once {@code control} is terminated.
     */
    Decoder listen(float[] samples, int positions, RunControl control);

    /** Text being written against one encoded window. */
    interface Decoder extends AutoCloseable {
        /** Appends tokens and returns the logits for the next, in an array that is the caller's to change. */
        default float[] feed(int... tokens) {
            return feedForEach(tokens, 1).getFirst();
        }

        /** As {@link #feed}, with the logits after each of the {@code last} tokens. */
        List<float[]> feedForEach(int[] tokens, int last);

        /** Takes back the last tokens. */
        void forget(int tokens);

        /** The logits after just that token, had only the audio between two positions been heard. It changes nothing. */
        float[] glance(int token, int from, int to);

        /** Appends tokens. For each alignment head and each of them, gives the attention paid to the first {@code positions}. A
         * head is worked out when it is read, since a checkpoint may have hundreds. */
        List<float[][]> attend(int[] tokens, int positions);

        /** Forgets the tokens and keeps the audio. */
        void rewind();

        @Override
        void close();
    }
}
