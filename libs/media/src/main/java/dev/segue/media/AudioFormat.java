package dev.segue.media;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The formats in which speech is sent. {@link #WAV} and {@link #PCM} never load FFmpeg. */
public enum AudioFormat {
    MP3("audio/mpeg"),
    /** In an Ogg container. It takes 8, 12, 16, 24 or 48 kHz. */
    OPUS("audio/ogg"),
    /** As ADTS frames. */
    AAC("audio/aac"),
    FLAC("audio/flac"),
    WAV("audio/wav"),
    /** The samples as they are, with no header. */
    PCM("audio/pcm");

    private final String mediaType;

    AudioFormat(String mediaType) {
        this.mediaType = mediaType;
    }

    /** Finds a format by its lower-case name, as in {@code response_format}. */
    public static Optional<AudioFormat> named(String name) {
        return Arrays.stream(values())
                .filter(format -> format.name().toLowerCase(Locale.ROOT).equals(name))
                .findFirst();
    }

    /** The value for a {@code Content-Type} header. */
    public String mediaType() {
        return mediaType;
    }

    /** Loads any native code that this format needs, which otherwise delays its first use by about half a second. */
    public void preload() {
        if (this != WAV && this != PCM) {
            Ffmpeg.load();
        }
    }

    /** Starts a stream. Its header cannot state its length, so prefer {@link #encode} when all the audio is at hand. */
    public AudioEncoder open(int sampleRateHz) {
        preload();
        return switch (this) {
            case PCM -> new PlainEncoder(new byte[0]);
            case WAV -> new PlainEncoder(Wav.streamHeader(sampleRateHz));
            case MP3, OPUS, AAC, FLAC -> FfmpegEncoder.open(this, sampleRateHz, false);
        };
    }

    /** Makes a whole file of mono little-endian 16-bit PCM, with its true length wherever the format keeps one. */
    public byte[] encode(byte[] pcm, int sampleRateHz) {
        return encode(List.of(ByteBuffer.wrap(pcm)), sampleRateHz);
    }

    /** The same from pieces of whole samples, which are used up and never joined. */
    public byte[] encode(List<ByteBuffer> pcm, int sampleRateHz) {
        pcm.forEach(piece -> Pcm16.requireWholeSamples(piece.remaining()));
        preload();
        if (this != PCM && this != WAV) {
            return FfmpegEncoder.encode(this, pcm, sampleRateHz);
        }
        int bytes = pcm.stream().mapToInt(ByteBuffer::remaining).sum();
        byte[] header = this == WAV ? Wav.header(bytes, sampleRateHz) : new byte[0];
        ByteBuffer file = ByteBuffer.allocate(header.length + bytes).put(header);
        pcm.forEach(file::put);
        return file.array();
    }
}
