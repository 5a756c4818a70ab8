package dev.segue.media;

import static org.bytedeco.ffmpeg.global.avcodec.AVDISCARD_ALL;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;
import static org.bytedeco.ffmpeg.global.avformat.AV_DISPOSITION_ATTACHED_PIC;
import static org.bytedeco.ffmpeg.global.avformat.AV_DISPOSITION_DEFAULT;
import static org.bytedeco.ffmpeg.global.avformat.av_probe_input_buffer2;
import static org.bytedeco.ffmpeg.global.avformat.av_read_frame;
import static org.bytedeco.ffmpeg.global.avformat.avformat_alloc_context;
import static org.bytedeco.ffmpeg.global.avformat.avformat_close_input;
import static org.bytedeco.ffmpeg.global.avformat.avformat_open_input;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AVMEDIA_TYPE_AUDIO;
import static org.bytedeco.ffmpeg.global.avutil.AV_TIME_BASE;
import static org.bytedeco.ffmpeg.global.avutil.av_opt_set;
import static org.bytedeco.ffmpeg.global.avutil.av_q2d;

import dev.segue.media.BadAudioException.Reason;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVInputFormat;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.jspecify.annotations.Nullable;

/** Takes the packets of one track out of a container. Nothing outside the given bytes can be opened. */
final class Demuxer implements AutoCloseable {
    /** By FFmpeg's first name for each. Playlists and other formats that refer to further files are left out. */
    private static final List<String> ALLOWED =
            List.of("wav", "w64", "mp3", "flac", "ogg", "matroska", "mov", "aac", "aiff", "caf", "amr");

    private static final String ACCEPTED = "Send WAV, MP3, FLAC, Ogg, WebM, MP4, M4A, AAC, AIFF, CAF or AMR";

    private final BooleanSupplier stopped;
    private final MemoryIo io;
    private final AVFormatContext container;
    private final AVStream track;
    private final AVPacket packet;

    /** For the sound. */
    Demuxer(ByteBuffer file, BooleanSupplier stopped) {
        this(file, AVMEDIA_TYPE_AUDIO, stopped);
    }

    /** {@code kind} is one of FFmpeg's media types. */
    Demuxer(ByteBuffer file, int kind, BooleanSupplier stopped) {
        this.stopped = stopped;
        io = MemoryIo.reading(file, stopped);
        AVFormatContext opened = null;
        try {
            opened = open(probe());
            track = chooseTrack(opened, kind);
            packet = Ffmpeg.check(av_packet_alloc(), "allocate a packet");
        } catch (RuntimeException e) {
            if (opened != null) {
                avformat_close_input(opened);
            }
            io.close();
            throw e;
        }
        container = opened;
    }

    private AVInputFormat probe() {
        AVInputFormat format = new AVInputFormat(null);
        int score = av_probe_input_buffer2(io.context(), format, "", null, 0, 0);
        throwIfStopped();
        if (score < 0) {
            throw new BadAudioException(Reason.UNSUPPORTED, "The bytes are not audio in a known format. " + ACCEPTED);
        }
        String name = format.name().getString().split(",", 2)[0];
        if (!ALLOWED.contains(name)) {
            throw new BadAudioException(
                    Reason.UNSUPPORTED,
                    "The file's format is " + name + ", which is not accepted as audio. " + ACCEPTED);
        }
        return format;
    }

    private AVFormatContext open(AVInputFormat format) {
        AVFormatContext context = Ffmpeg.check(avformat_alloc_context(), "allocate a demuxer");
        context.pb(io.context());
        Ffmpeg.check(av_opt_set(context, "format_whitelist", String.join(",", ALLOWED), 0), "limit its formats");
        Ffmpeg.check(av_opt_set(context, "protocol_whitelist", "none", 0), "turn its protocols off");
        int code = avformat_open_input(context, "", format, null); // Frees the context if it fails.
        if (code < 0) {
            throwIfStopped();
            throw BadAudioException.damaged("its " + format.long_name().getString() + " header cannot be read");
        }
        return context;
    }

    /** The track marked as the default, or else the first. A cover picture is no track. */
    private static AVStream chooseTrack(AVFormatContext container, int kind) {
        List<AVStream> streams = IntStream.range(0, container.nb_streams())
                .mapToObj(container::streams)
                .toList();
        AVStream chosen = streams.stream()
                .filter(stream -> stream.codecpar().codec_type() == kind
                        && (stream.disposition() & AV_DISPOSITION_ATTACHED_PIC) == 0)
                .min(Comparator.comparing(stream -> (stream.disposition() & AV_DISPOSITION_DEFAULT) == 0))
                .orElseThrow(() -> new BadAudioException(
                        Reason.EMPTY,
                        "The file has no " + (kind == AVMEDIA_TYPE_AUDIO ? "audio" : "video") + " track"));
        streams.stream()
                .filter(stream -> stream.index() != chosen.index())
                .forEach(stream -> stream.discard(AVDISCARD_ALL));
        return chosen;
    }

    boolean hasSound() {
        return IntStream.range(0, container.nb_streams())
                .anyMatch(index -> container.streams(index).codecpar().codec_type() == AVMEDIA_TYPE_AUDIO);
    }

    AVStream track() {
        return track;
    }

    /** The length that the header gives. Files that were written as a stream give none. */
    OptionalDouble statedDurationS() {
        if (track.duration() > 0) {
            return OptionalDouble.of(seconds(track.duration()));
        }
        return container.duration() > 0
                ? OptionalDouble.of((double) container.duration() / AV_TIME_BASE)
                : OptionalDouble.empty();
    }

    double seconds(long ticks) {
        return ticks * av_q2d(track.time_base());
    }

    /** The next packet, valid until the next call, or null at the end. A file cut short ends where it was cut. */
    @Nullable
    AVPacket next() {
        while (true) {
            av_packet_unref(packet);
            int code = av_read_frame(container, packet);
            throwIfStopped();
            if (code == AVERROR_EOF || (code < 0 && io.atEnd())) {
                return null;
            }
            if (code < 0) {
                throw BadAudioException.damaged(Ffmpeg.describe(code));
            }
            if (packet.stream_index() == track.index() && packet.size() > 0) {
                return packet;
            }
        }
    }

    private void throwIfStopped() {
        if (stopped.getAsBoolean()) {
            throw new CancellationException("Decoding was stopped");
        }
    }

    @Override
    public void close() {
        av_packet_free(packet);
        avformat_close_input(container);
        io.close();
    }
}
