package dev.segue.media;

import static org.bytedeco.ffmpeg.global.avutil.AV_SAMPLE_FMT_FLT;
import static org.bytedeco.ffmpeg.global.avutil.av_channel_layout_default;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_get_buffer;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_unref;
import static org.bytedeco.ffmpeg.global.swresample.swr_alloc;
import static org.bytedeco.ffmpeg.global.swresample.swr_alloc_set_opts2;
import static org.bytedeco.ffmpeg.global.swresample.swr_convert;
import static org.bytedeco.ffmpeg.global.swresample.swr_free;
import static org.bytedeco.ffmpeg.global.swresample.swr_get_out_samples;
import static org.bytedeco.ffmpeg.global.swresample.swr_init;

import dev.segue.media.BadAudioException.Reason;
import java.util.Arrays;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swresample.SwrContext;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/** Turns decoded frames into mono samples at one rate, even if their shape changes midway, as in joined MP3 files. */
final class MonoConverter implements AutoCloseable {
    /** The most that libswresample takes. */
    private static final int MAX_CHANNELS = 64;

    private record Shape(int format, int rateHz, int channels) {}

    private final int toHz;
    private final SwrContext resampler = Ffmpeg.check(swr_alloc(), "allocate a resampler");
    private final AVFrame output = Ffmpeg.check(av_frame_alloc(), "allocate a frame");
    private @Nullable Shape shape;
    private Downmix downmix;

    MonoConverter(int toHz) {
        this.toHz = toHz;
        this.downmix = new Downmix(1, toHz);
    }

    float[] convert(AVFrame frame) {
        Shape next =
                new Shape(frame.format(), frame.sample_rate(), frame.ch_layout().nb_channels());
        if (next.equals(shape)) {
            return run(frame.extended_data(), frame.nb_samples(), next.channels());
        }
        float[] before = flush();
        configure(frame, next);
        float[] after = run(frame.extended_data(), frame.nb_samples(), next.channels());
        float[] both = Arrays.copyOf(before, before.length + after.length);
        System.arraycopy(after, 0, both, before.length, after.length);
        return both;
    }

    /** Returns the samples that the filter still holds. */
    float[] flush() {
        Shape last = shape;
        shape = null;
        return last == null ? new float[0] : run(null, 0, last.channels());
    }

    private void configure(AVFrame frame, Shape next) {
        if (next.channels() > MAX_CHANNELS) {
            throw new BadAudioException(
                    Reason.UNSUPPORTED,
                    "The recording has " + next.channels() + " channels, and at most " + MAX_CHANNELS + " are taken");
        }
        av_frame_unref(output);
        int code = swr_alloc_set_opts2(
                resampler,
                frame.ch_layout(),
                AV_SAMPLE_FMT_FLT,
                toHz,
                frame.ch_layout(),
                next.format(),
                next.rateHz(),
                0,
                null);
        if (code < 0 || swr_init(resampler) < 0) {
            throw BadAudioException.damaged("its channel layout is not valid");
        }
        shape = next;
        downmix = new Downmix(next.channels(), toHz);
    }

    private float[] run(@Nullable PointerPointer<?> planes, int count, int channels) {
        int room = Math.max(1, Ffmpeg.check(swr_get_out_samples(resampler, count), "size its output"));
        if (output.nb_samples() < room) {
            av_frame_unref(output);
            av_channel_layout_default(output.ch_layout(), channels);
            output.format(AV_SAMPLE_FMT_FLT).nb_samples(room);
            Ffmpeg.check(av_frame_get_buffer(output, 0), "allocate samples");
        }
        int made = Ffmpeg.check(swr_convert(resampler, output.extended_data(), room, planes, count), "resample");
        float[] interleaved = new float[made * channels];
        new FloatPointer(output.data(0)).get(interleaved);

        return downmix.mono(interleaved);
    }

    @Override
    public void close() {
        av_frame_free(output);
        swr_free(resampler);
    }
}
