package dev.segue.vision.backend.mtmd;

import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.proto.SegueException;
import dev.segue.v1.Recording;
import dev.segue.vision.image.Stop;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Decodes a recording whole, for a model that takes sound itself. */
final class Sound {
    private Sound() {}

    static ByteString bytesOf(Recording recording, Limits limits) {
        ByteString bytes = recording.hasPcm() ? recording.getPcm().getData() : recording.getFile();
        if (bytes.size() > limits.maxInputBytes()) {
            throw SegueException.invalid(
                    "max_input_bytes",
                    "The recording has %d bytes, which exceeds max_input_bytes (%d)."
                            .formatted(bytes.size(), limits.maxInputBytes()));
        }
        return bytes;
    }

    static float[] decode(Recording recording, int rateHz, Limits limits, Stop stop) {
        ByteBuffer bytes = bytesOf(recording, limits).asReadOnlyByteBuffer();
        List<float[]> pieces = new ArrayList<>();
        try (AudioReader reader = recording.hasPcm()
                ? AudioReader.ofPcm(bytes, recording.getPcm().getSampleRateHz(), rateHz, limits.maxInputAudioS())
                : AudioReader.ofFile(bytes, rateHz, limits.maxInputAudioS(), stop::requested)) {
            for (float[] piece = reader.read(); piece.length > 0; piece = reader.read()) {
                stop.check();
                pieces.add(piece);
            }
        } catch (BadAudioException e) {
            throw SegueException.invalid(
                    e.reason() == BadAudioException.Reason.TOO_LONG ? "max_input_audio_s" : "recording",
                    e.getMessage() + ".");
        }
        return Floats.concat(pieces.toArray(float[][]::new));
    }
}
