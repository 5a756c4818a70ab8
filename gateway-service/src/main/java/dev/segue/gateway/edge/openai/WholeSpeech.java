package dev.segue.gateway.edge.openai;

import dev.segue.gateway.turn.Speech;
import dev.segue.media.AudioFormat;
import dev.segue.v1.End;
import java.util.concurrent.CompletableFuture;

/** A whole reply's speech as one file. */
final class WholeSpeech {
    private WholeSpeech() {}

    /** Encoding may take seconds, for which a virtual thread would keep its carrier from every other request. */
    static byte[] of(End end, AudioFormat format) {
        return CompletableFuture.supplyAsync(
                        () -> format.encode(end.getAudio().getPcm().asReadOnlyByteBufferList(), Speech.RATE_HZ),
                        Thread.ofPlatform().name("encoder").daemon()::start)
                .join();
    }
}
