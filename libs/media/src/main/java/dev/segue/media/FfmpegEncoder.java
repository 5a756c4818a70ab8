package dev.segue.media;

import static dev.segue.media.Ffmpeg.check;
import static org.bytedeco.ffmpeg.avformat.AVFormatContext.AVFMT_FLAG_BITEXACT;
import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_FLAG_GLOBAL_HEADER;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_rescale_ts;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_find_encoder_by_name;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_open2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_from_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_receive_packet;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_send_frame;
import static org.bytedeco.ffmpeg.global.avformat.av_write_frame;
import static org.bytedeco.ffmpeg.global.avformat.av_write_trailer;
import static org.bytedeco.ffmpeg.global.avformat.avformat_alloc_output_context2;
import static org.bytedeco.ffmpeg.global.avformat.avformat_free_context;
import static org.bytedeco.ffmpeg.global.avformat.avformat_new_stream;
import static org.bytedeco.ffmpeg.global.avformat.avformat_write_header;
import static org.bytedeco.ffmpeg.global.avformat.avio_flush;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EAGAIN;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AV_OPT_SEARCH_CHILDREN;
import static org.bytedeco.ffmpeg.global.avutil.AV_SAMPLE_FMT_FLTP;
import static org.bytedeco.ffmpeg.global.avutil.AV_SAMPLE_FMT_S16;
import static org.bytedeco.ffmpeg.global.avutil.AV_SAMPLE_FMT_S16P;
import static org.bytedeco.ffmpeg.global.avutil.av_channel_layout_default;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_get_buffer;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_unref;
import static org.bytedeco.ffmpeg.global.avutil.av_opt_set_int;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.FloatPointer;
import org.jspecify.annotations.Nullable;

/** Encodes and muxes with FFmpeg, into memory. */
final class FfmpegEncoder implements AudioEncoder {
    /** The bit rates are those at which each codec carries mono speech without audible loss. */
    private record Recipe(String codec, int sampleFormat, int bitsPerS, String muxer, Map<String, Integer> options) {
        static Recipe of(AudioFormat format) {
            return switch (format) {
                case MP3 -> new Recipe("libmp3lame", AV_SAMPLE_FMT_S16P, 64_000, "mp3", Map.of("id3v2_version", 0));
                // An Ogg page is held back until it is full, by default for a second. This is in microseconds.
                case OPUS -> new Recipe("libopus", AV_SAMPLE_FMT_S16, 40_000, "ogg", Map.of("page_duration", 60_000));
                case AAC -> new Recipe("aac", AV_SAMPLE_FMT_FLTP, 64_000, "adts", Map.of());
                case FLAC -> new Recipe("flac", AV_SAMPLE_FMT_S16, 0, "flac", Map.of("metadata_header_padding", 0));
                case WAV, PCM -> throw new IllegalArgumentException(format + " needs no codec");
            };
        }
    }

    private final MemoryIo io;
    private final AVCodecContext encoder;
    private final AVFormatContext muxer = new AVFormatContext(null);
    private final AVFrame frame = check(av_frame_alloc(), "allocate a frame");
    private final AVPacket packet = check(av_packet_alloc(), "allocate a packet");
    /** Samples that do not yet fill one of the codec's frames. */
    private ByteBuffer pending = ByteBuffer.allocate(0);

    private long samplesSent;
    private boolean finished;
    private boolean closed;

    private FfmpegEncoder(AVCodecContext encoder, boolean seekable) {
        this.encoder = encoder;
        this.io = MemoryIo.writing(seekable);
    }

    static FfmpegEncoder open(AudioFormat format, int sampleRateHz, boolean seekable) {
        Recipe recipe = Recipe.of(format);
        var codec = check(avcodec_find_encoder_by_name(recipe.codec()), "find the encoder " + recipe.codec());
        var opened = new FfmpegEncoder(check(avcodec_alloc_context3(codec), "allocate an encoder"), seekable);
        try {
            opened.start(recipe, sampleRateHz);
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    static byte[] encode(AudioFormat format, List<ByteBuffer> pcm, int sampleRateHz) {
        try (FfmpegEncoder encoder = open(format, sampleRateHz, true)) {
            for (ByteBuffer piece : pcm) {
                byte[] samples = new byte[piece.remaining()];
                piece.get(samples);
                encoder.take(samples);
            }
            return encoder.finish();
        }
    }

    private void start(Recipe recipe, int sampleRateHz) {
        encoder.sample_fmt(recipe.sampleFormat())
                .sample_rate(sampleRateHz)
                .bit_rate(recipe.bitsPerS())
                .flags(AV_CODEC_FLAG_GLOBAL_HEADER)
                .thread_count(1);
        encoder.time_base().num(1).den(sampleRateHz);
        av_channel_layout_default(encoder.ch_layout(), 1);
        check(
                avcodec_open2(encoder, null, (AVDictionary) null),
                "open " + recipe.codec() + " at " + sampleRateHz + " Hz");
        pending = ByteBuffer.allocate(encoder.frame_size() * Pcm16.BYTES_PER_SAMPLE);

        check(avformat_alloc_output_context2(muxer, null, recipe.muxer(), null), "find the muxer " + recipe.muxer());
        // Without random serial numbers, the same speech gives the same bytes.
        muxer.pb(io.context()).flags(muxer.flags() | AVFMT_FLAG_BITEXACT);
        recipe.options()
                .forEach((name, value) ->
                        check(av_opt_set_int(muxer, name, value, AV_OPT_SEARCH_CHILDREN), "set " + name));
        var track = check(avformat_new_stream(muxer, null), "add a track").time_base(encoder.time_base());
        check(avcodec_parameters_from_context(track.codecpar(), encoder), "describe the track");
        check(avformat_write_header(muxer, (AVDictionary) null), "write a header");
    }

    @Override
    public byte[] write(byte[] pcm) {
        take(pcm);
        avio_flush(io.context());
        return io.drain();
    }

    @Override
    public byte[] finish() {
        requireOpen();
        finished = true;
        if (pending.position() > 0) {
            sendPending();
        }
        send(null);
        check(av_write_trailer(muxer), "end the file");
        return io.drain();
    }

    private void take(byte[] pcm) {
        requireOpen();
        Pcm16.requireWholeSamples(pcm.length);
        for (int at = 0; at < pcm.length; ) {
            int count = Math.min(pending.remaining(), pcm.length - at);
            pending.put(pcm, at, count);
            at += count;
            if (!pending.hasRemaining()) {
                sendPending();
            }
        }
    }

    private void sendPending() {
        int count = pending.flip().remaining() / Pcm16.BYTES_PER_SAMPLE;
        av_frame_unref(frame);
        av_channel_layout_default(frame.ch_layout(), 1);
        frame.format(encoder.sample_fmt())
                .sample_rate(encoder.sample_rate())
                .nb_samples(count)
                .pts(samplesSent);
        check(av_frame_get_buffer(frame, 0), "allocate samples");
        if (encoder.sample_fmt() == AV_SAMPLE_FMT_FLTP) {
            new FloatPointer(frame.data(0)).put(Pcm16.decode(pending), 0, count);
        } else {
            frame.data(0).capacity(pending.remaining()).asByteBuffer().put(pending);
        }
        pending.clear();
        samplesSent += count;
        send(frame);
    }

    /** Encodes a frame, or for null all that the codec still holds. */
    private void send(@Nullable AVFrame samples) {
        check(avcodec_send_frame(encoder, samples), "encode");
        while (true) {
            int code = avcodec_receive_packet(encoder, packet);
            if (code == AVERROR_EAGAIN() || code == AVERROR_EOF) {
                return;
            }
            check(code, "encode");
            av_packet_rescale_ts(packet, encoder.time_base(), muxer.streams(0).time_base());
            check(av_write_frame(muxer, packet), "write a packet");
            av_packet_unref(packet);
        }
    }

    private void requireOpen() {
        if (finished || closed) {
            throw new IllegalStateException("The encoder is finished or closed");
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            av_packet_free(packet);
            av_frame_free(frame);
            avcodec_free_context(encoder);
            avformat_free_context(muxer);
            io.close();
        }
    }
}
