package dev.segue.vision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.segue.kit.Call;

/** Names a file's content. */
public final class ContentKey {
    /** About 2 ms of hashing, between one look for an abort and the next. */
    private static final int STEP_BYTES = 1 << 19;

    private ContentKey() {}

    /** Equal only for equal bytes that are seen in an equal {@code context}, by calls of one cache scope. */
    public static String of(ByteString bytes, String context, Call<?, ?> call) {
        Hasher hasher = Hashing.sha256().newHasher().putString(call.cacheScope() + "\0" + context + "\0", UTF_8);
        for (int at = 0; at < bytes.size(); at += STEP_BYTES) {
            call.throwIfStopped();
            hasher.putBytes(
                    bytes.substring(at, Math.min(bytes.size(), at + STEP_BYTES)).asReadOnlyByteBuffer());
        }
        return hasher.hash().toString();
    }
}
