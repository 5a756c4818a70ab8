package dev.segue.text.external;

import com.google.protobuf.ByteString;
import dev.segue.relay.EngineErrors;
import java.util.Base64;

/** Turns streamed base64 into whole frames of 24 kHz PCM16, wherever the engine cut it, up to a length. */
final class SpeechDecoder {
    private static final int BYTES_PER_SECOND = 2 * 24_000;

    private final long maxBytes;
    private String spareDigits = "";
    private ByteString spareByte = ByteString.EMPTY;
    private long bytes;
    private boolean cut;

    SpeechDecoder(int maxSeconds) {
        this.maxBytes = (long) maxSeconds * BYTES_PER_SECOND;
    }

    ByteString accept(String base64) {
        String digits = spareDigits + base64;
        int whole = digits.length() - digits.length() % 4;
        spareDigits = digits.substring(whole);
        ByteString pcm;
        try {
            pcm = spareByte.concat(ByteString.copyFrom(Base64.getDecoder().decode(digits.substring(0, whole))));
        } catch (IllegalArgumentException e) {
            throw EngineErrors.malformed("audio that is not base64");
        }
        if (bytes == 0 && pcm.startsWith(ByteString.copyFromUtf8("RIFF"))) {
            throw EngineErrors.malformed("a WAV file where pcm16 was asked for");
        }
        int frames = pcm.size() - pcm.size() % 2;
        spareByte = pcm.substring(frames);
        int kept = (int) Math.min(frames, maxBytes - bytes);
        cut |= kept < frames;
        bytes += kept;
        return pcm.substring(0, kept);
    }

    boolean heardAny() {
        return bytes > 0;
    }

    /** Whether the engine has sent more than the length allows. */
    boolean cut() {
        return cut;
    }
}
