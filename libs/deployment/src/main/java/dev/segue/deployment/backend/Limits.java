package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;

/**
 * What one replica of a stage takes at once, and the most that one request may ask of it. A per-request limit that does
 * not concern the stage's role keeps its default and is never read.
 *
 * @param slots calls that are worked on together ({@code max_num_seqs})
 * @param queueLength calls that may wait for a slot ({@code max_queue_length})
 * @param bytesInFlight the input that all live calls may hold together ({@code max_io_bytes})
 * @param maxInputBytes the size of one image or recording
 * @param maxTextBytes the UTF-8 size of all the text in one request
 * @param maxInputAudioS the length of one recording
 * @param maxOutputAudioS the length of one reply's speech
 * @param maxNewTokens the highest token cap that a request may ask for
 * @param maxImages the images in one request
 * @param requestTimeoutS how long a request that uses this stage may take in all
 */
public record Limits(
        int slots,
        int queueLength,
        long bytesInFlight,
        long maxInputBytes,
        long maxTextBytes,
        int maxInputAudioS,
        int maxOutputAudioS,
        int maxNewTokens,
        int maxImages,
        int requestTimeoutS) {
    /** The bound on any count of tokens in deploy.yaml. */
    public static final int MAX_TOKENS = 1 << 24;

    private static final long MIB = 1L << 20;

    public static Limits defaults(StageRole role) {
        int slots = switch (role) {
            case VISION -> 2;
            case TRANSCRIBER, THINKER -> 8;
            case TALKER -> 16;
            case FILTER -> 256;
        };
        long bytesInFlight = role == StageRole.TALKER ? 16 * MIB : 64 * MIB;
        // Nothing tells a filter to keep a call waiting.
        int queueLength = role == StageRole.FILTER ? 0 : 16;
        return new Limits(slots, queueLength, bytesInFlight, 32 * MIB, MIB, 3600, 1800, 4096, 16, 1800);
    }

    public Limits withSlots(int other) {
        return new Limits(
                other,
                queueLength,
                bytesInFlight,
                maxInputBytes,
                maxTextBytes,
                maxInputAudioS,
                maxOutputAudioS,
                maxNewTokens,
                maxImages,
                requestTimeoutS);
    }

    public Limits withRoom(int otherQueueLength, long otherBytesInFlight) {
        return new Limits(
                slots,
                otherQueueLength,
                otherBytesInFlight,
                maxInputBytes,
                maxTextBytes,
                maxInputAudioS,
                maxOutputAudioS,
                maxNewTokens,
                maxImages,
                requestTimeoutS);
    }

    public Limits withMaxInputAudioS(int other) {
        return new Limits(
                slots,
                queueLength,
                bytesInFlight,
                maxInputBytes,
                maxTextBytes,
                other,
                maxOutputAudioS,
                maxNewTokens,
                maxImages,
                requestTimeoutS);
    }
}
