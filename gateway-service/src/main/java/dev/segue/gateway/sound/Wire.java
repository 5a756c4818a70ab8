package dev.segue.gateway.sound;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.segue.gateway.turn.Speech;
import dev.segue.media.G711;
import dev.segue.media.Pcm16;
import dev.segue.media.Resampler;
import dev.segue.proto.SegueException;
import dev.segue.v1.Pcm;
import dev.segue.v1.WireFormat;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a session's audio travels. */
public enum Wire {
    PCM_24K(Speech.RATE_HZ, null),
    PCM_16K(Reel.RATE_HZ, null),
    PCMU(G711.RATE_HZ, G711.MU_LAW),
    PCMA(G711.RATE_HZ, G711.A_LAW);

    private final int rateHz;
    private final @Nullable G711 law;

    @SuppressWarnings("ImmutableEnumChecker") // A resampler is immutable.
    private final Resampler inward;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Resampler outward;

    Wire(int rateHz, @Nullable G711 law) {
        this.rateHz = rateHz;
        this.law = law;
        inward = Resampler.quick(rateHz, Reel.RATE_HZ);
        outward = new Resampler(Speech.RATE_HZ, rateHz);
    }

    public static Wire of(WireFormat format) {
        return switch (format) {
            case WIRE_FORMAT_UNSPECIFIED, WIRE_FORMAT_PCM_24K -> PCM_24K;
            case WIRE_FORMAT_PCM_16K -> PCM_16K;
            case WIRE_FORMAT_PCMU -> PCMU;
            case WIRE_FORMAT_PCMA -> PCMA;
            case UNRECOGNIZED -> throw SegueException.invalid("format", "The audio format is unknown.");
        };
    }

    /** How many samples of a reel this audio makes. Refuses part of a sample. */
    public long reelSamples(ByteString audio) {
        if (audio.size() % sampleBytes() != 0) {
            throw SegueException.invalid(
                    "audio", "Audio must be whole 16-bit samples, but has " + audio.size() + " bytes.");
        }
        return (long) audio.size() / sampleBytes() * Reel.RATE_HZ / rateHz;
    }

    /** Starts a signal that comes in this format and goes onto the reel. */
    public Consumer<ByteString> onto(Reel reel) {
        Resampler.Stream stream = inward.stream();
        return audio -> bySecond(audio, second -> reel.append(stream.push(decode(second))));
    }

    /** Starts a signal that comes from a talker and goes out in this format. */
    public UnaryOperator<ByteString> fromTalker() {
        if (this == PCM_24K) {
            return UnaryOperator.identity();
        }
        Resampler.Stream stream = outward.stream();
        return pcm -> {
            float[] samples = stream.push(PCM_24K.decode(pcm));
            return UnsafeByteOperations.unsafeWrap(law == null ? Pcm16.encode(samples) : law.encode(samples));
        };
    }

    /** A whole recording in this format, as the stages take it. */
    public Pcm pcm(ByteString audio) {
        Pcm.Builder pcm = Pcm.newBuilder().setSampleRateHz(rateHz);
        if (law == null) {
            return pcm.setData(audio).build();
        }
        bySecond(
                audio,
                second -> pcm.setData(
                        pcm.getData().concat(UnsafeByteOperations.unsafeWrap(Pcm16.encode(decode(second))))));
        return pcm.build();
    }

    private int sampleBytes() {
        return law == null ? Pcm16.BYTES_PER_SAMPLE : 1;
    }

    private float[] decode(ByteString audio) {
        return law == null ? Pcm16.decode(audio.asReadOnlyByteBuffer()) : law.decode(audio.asReadOnlyByteBuffer());
    }

    /** So that a long message never exists as floats. */
    private void bySecond(ByteString audio, Consumer<ByteString> action) {
        int secondBytes = rateHz * sampleBytes();
        for (int from = 0; from < audio.size(); from += secondBytes) {
            action.accept(audio.substring(from, Math.min(audio.size(), from + secondBytes)));
        }
    }
}
