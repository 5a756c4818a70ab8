package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.proto.SegueException;
import dev.segue.v1.Part;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names files by their first bytes, as OpenAI's API wants them named. Nothing is decoded here. */
final class Media {
    private record Signature(String name, Pattern start) {
        Signature(String name, String start) {
            this(name, Pattern.compile(start, Pattern.DOTALL));
        }
    }

    private static final List<Signature> IMAGES = List.of(
            new Signature("jpeg", "\\xFF\\xD8"),
            new Signature("png", "\\x89PNG"),
            new Signature("gif", "GIF8"),
            new Signature("webp", "RIFF....WEBP"),
            new Signature("bmp", "BM"),
            new Signature("tiff", "II\\*|MM.\\*"),
            new Signature("avif", "....ftypavi"),
            new Signature("heic", "....ftyp"));
    private static final List<Signature> SOUNDS = List.of(
            new Signature("wav", "(RIFF|RF64)....WAVE"),
            new Signature("flac", "fLaC"),
            new Signature("ogg", "OggS"),
            new Signature("webm", "\\x1A\\x45\\xDF\\xA3"),
            new Signature("m4a", "....ftyp"),
            new Signature("aac", "\\xFF[\\xF0\\xF1\\xF8\\xF9]"),
            new Signature("mp3", "ID3|\\xFF[\\xE0-\\xFF]"));
    private static final int SIGNATURE_BYTES = 12;
    private static final int WAV_HEADER_BYTES = 44;

    private Media() {}

    static String imageType(ByteString file) {
        return "image/"
                + name(file, IMAGES)
                        .orElseThrow(() ->
                                SegueException.invalid("image", "An image is not JPEG, PNG, WebP, GIF, BMP or TIFF."));
    }

    static String audioFormat(ByteString file) {
        return name(file, SOUNDS)
                .orElseThrow(() ->
                        SegueException.invalid("audio", "A recording is not WAV, MP3, FLAC, Ogg, WebM, MP4 or AAC."));
    }

    static ByteString file(Recording recording) {
        return recording.hasPcm() ? wav(recording.getPcm()) : recording.getFile();
    }

    static void requireWithinLimits(List<Part> parts, Limits limits) {
        long images = parts.stream().filter(Part::hasImage).count();
        require(images, limits.maxImages(), "max_images", "The request has %d images");
        for (Part part : parts) {
            Pcm pcm = part.getRecording().getPcm();
            long bytes = (long) part.getImage().getData().size()
                    + part.getRecording().getFile().size()
                    + pcm.getData().size();
            require(bytes, limits.maxInputBytes(), "max_input_bytes", "A file has %d bytes");
            long seconds = Math.ceilDiv(pcm.getData().size(), 2L * Math.max(1, pcm.getSampleRateHz()));
            require(seconds, limits.maxInputAudioS(), "max_input_audio_s", "A recording lasts %d s");
        }
    }

    private static void require(long found, long limit, String name, String what) {
        if (found > limit) {
            throw SegueException.invalid(name, what.formatted(found) + "; " + name + " is " + limit + ".");
        }
    }

    private static Optional<String> name(ByteString file, List<Signature> signatures) {
        String start = file.substring(0, Math.min(SIGNATURE_BYTES, file.size())).toString(ISO_8859_1);
        return signatures.stream()
                .filter(signature -> signature.start().matcher(start).lookingAt())
                .map(Signature::name)
                .findFirst();
    }

    private static ByteString wav(Pcm pcm) {
        int bytes = pcm.getData().size();
        ByteBuffer header = ByteBuffer.allocate(WAV_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put("RIFF".getBytes(ISO_8859_1)).putInt(WAV_HEADER_BYTES - 8 + bytes);
        // The format chunk: its size, linear PCM, one channel, the rates, and 16-bit frames.
        header.put("WAVEfmt ".getBytes(ISO_8859_1))
                .putInt(16)
                .putShort((short) 1)
                .putShort((short) 1);
        header.putInt(pcm.getSampleRateHz()).putInt(2 * pcm.getSampleRateHz());
        header.putShort((short) 2).putShort((short) 16);
        header.put("data".getBytes(ISO_8859_1)).putInt(bytes);
        return ByteString.copyFrom(header.flip()).concat(pcm.getData());
    }
}
