package dev.segue.media;

import java.nio.ByteBuffer;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.bytedeco.ffmpeg.avcodec.AVCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avcodec.AVPacketSideData;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.global.avcodec;
import org.bytedeco.ffmpeg.global.avutil;
import org.bytedeco.ffmpeg.global.swscale;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;

/**
 * Takes evenly spaced frames out of a video file. It decodes only from the key frame before each, so a long video costs
 * little more than a short one. It fails with {@link BadAudioException}, as other files do.
 */
public final class VideoSampler implements AutoCloseable {
    /** 8-bit RGB with square pixels, as it is stored: it may yet need its {@link Uprighting}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Still(double atS, int width, int height, byte[] rgb) {}

    /** What stands a frame upright: swap the axes or not, then mirror either. */
    public record Uprighting(boolean swapped, boolean mirroredX, boolean mirroredY) {}

    private final NavigableSet<Long> keyTicks = new TreeSet<>();
    private final Demuxer demuxer;
    private final AVCodecContext decoder;
    private final AVFrame frame;
    private long firstTick = Long.MAX_VALUE;
    private long lastTick = Long.MIN_VALUE;
    private long endTick = Long.MIN_VALUE;

    /** The last key frame that the decoder has been given. */
    private long keyTick = Long.MIN_VALUE;

    /** @param stopped asked for every packet; once true, {@link CancellationException} follows */
    public VideoSampler(ByteBuffer file, long maxPixels, BooleanSupplier stopped) {
        Ffmpeg.load();
        try (var index = new Demuxer(file, avutil.AVMEDIA_TYPE_VIDEO, stopped)) {
            // A file that was written as a stream states neither its length nor where its key frames are.
            for (AVPacket packet = index.next(); packet != null; packet = index.next()) {
                note(packet);
            }
        }
        demuxer = new Demuxer(file, avutil.AVMEDIA_TYPE_VIDEO, stopped);
        try {
            decoder = openDecoder(demuxer.track(), maxPixels);
        } catch (RuntimeException e) {
            demuxer.close();
            throw e;
        }
        frame = Ffmpeg.check(avutil.av_frame_alloc(), "allocate a frame");
    }

    public boolean hasSound() {
        return demuxer.hasSound();
    }

    public Uprighting turn() {
        var codec = demuxer.track().codecpar();
        AVPacketSideData side = avcodec.av_packet_side_data_get(
                codec.coded_side_data(), codec.nb_coded_side_data(), avcodec.AV_PKT_DATA_DISPLAYMATRIX);
        if (side == null) {
            return new Uprighting(false, false, false);
        }
        // Row by row, the first two of three columns map a stored point to a shown one.
        IntPointer matrix = new IntPointer(side.data());
        return Math.abs(matrix.get(1)) > Math.abs(matrix.get(0))
                ? new Uprighting(true, matrix.get(3) < 0, matrix.get(1) < 0)
                : new Uprighting(false, matrix.get(0) < 0, matrix.get(4) < 0);
    }

    /** Gives the middle frame of each of up to {@code count} equal stretches, of about a second or more. Call it once. */
    public void sample(int count, int maxSide, Consumer<Still> each) {
        int stretches = keyTicks.isEmpty() ? 0 : Math.clamp(Math.round(demuxer.seconds(endTick - firstTick)), 1, count);
        int given = 0;
        for (int stretch = 0; stretch < stretches; stretch++) {
            long tick = Math.min(lastTick, firstTick + (long) ((endTick - firstTick) * (stretch + 0.5) / stretches));
            if (decodeTo(tick)) {
                each.accept(still(maxSide));
                given++;
            }
        }
        if (given == 0) {
            throw new BadAudioException(BadAudioException.Reason.DAMAGED, "None of its frames can be decoded");
        }
    }

    @Override
    public void close() {
        avutil.av_frame_free(frame);
        avcodec.avcodec_free_context(decoder);
        demuxer.close();
    }

    private void note(AVPacket packet) {
        if (packet.pts() == avutil.AV_NOPTS_VALUE) {
            return;
        }
        if (isKey(packet)) {
            keyTicks.add(packet.pts());
        }
        // What comes before 0 was edited out, and is there only to be decoded from.
        firstTick = Math.min(firstTick, Math.max(0, packet.pts()));
        lastTick = Math.max(lastTick, packet.pts());
        endTick = Math.max(endTick, packet.pts() + packet.duration());
    }

    /** Leaves the frame that shows at {@code tick} in {@link #frame}, unless the video ends first. A player's way with damage: go on. */
    private boolean decodeTo(long tick) {
        long wantedKey = Objects.requireNonNullElse(keyTicks.floor(tick), keyTicks.first());
        if (wantedKey > keyTick) {
            avcodec.avcodec_flush_buffers(decoder);
        }
        for (boolean ended = false; ; ) {
            if (avcodec.avcodec_receive_frame(decoder, frame) == 0) {
                if (frame.best_effort_timestamp() + Math.max(1, frame.duration()) > tick) {
                    return true;
                }
                continue;
            }
            if (ended) {
                return false;
            }
            AVPacket packet = demuxer.next();
            ended = packet == null;
            keyTick = packet != null && isKey(packet) ? packet.pts() : keyTick;
            if (keyTick >= wantedKey) {
                avcodec.avcodec_send_packet(decoder, packet);
            }
        }
    }

    private Still still(int maxSide) {
        double pixelShape = avutil.av_q2d(frame.sample_aspect_ratio());
        double shownWidth = frame.width() * (pixelShape > 0 ? pixelShape : 1);
        double scale = Math.min(1, maxSide / Math.max(shownWidth, frame.height()));
        AVFrame rgb = Ffmpeg.check(avutil.av_frame_alloc(), "allocate a frame")
                .format(avutil.AV_PIX_FMT_RGB24)
                .width(Math.max(1, (int) Math.round(shownWidth * scale)))
                .height(Math.max(1, (int) Math.round(frame.height() * scale)));
        SwsContext scaler = swscale.sws_getContext(
                frame.width(),
                frame.height(),
                frame.format(),
                rgb.width(),
                rgb.height(),
                rgb.format(),
                swscale.SWS_AREA,
                null,
                null,
                (DoublePointer) null);
        try {
            Ffmpeg.check(avutil.av_frame_get_buffer(rgb, 0), "allocate a picture");
            IntPointer colours = swscale.sws_getCoefficients(frame.colorspace());
            swscale.sws_setColorspaceDetails(
                    Ffmpeg.check(scaler, "scale a frame"),
                    colours,
                    frame.color_range() == avutil.AVCOL_RANGE_JPEG ? 1 : 0,
                    colours,
                    1,
                    0,
                    1 << 16,
                    1 << 16);
            Ffmpeg.check(
                    swscale.sws_scale(
                            scaler, frame.data(), frame.linesize(), 0, frame.height(), rgb.data(), rgb.linesize()),
                    "scale a frame");
            int rowBytes = 3 * rgb.width();
            byte[] pixels = new byte[rowBytes * rgb.height()];
            for (int y = 0; y < rgb.height(); y++) {
                rgb.data(0).position((long) y * rgb.linesize(0)).get(pixels, y * rowBytes, rowBytes);
            }
            return new Still(
                    demuxer.seconds(frame.best_effort_timestamp() - firstTick), rgb.width(), rgb.height(), pixels);
        } finally {
            swscale.sws_freeContext(scaler);
            avutil.av_frame_free(rgb);
        }
    }

    private static boolean isKey(AVPacket packet) {
        return (packet.flags() & avcodec.AV_PKT_FLAG_KEY) != 0;
    }

    private static AVCodecContext openDecoder(AVStream track, long maxPixels) {
        var settings = track.codecpar();
        if ((long) settings.width() * settings.height() > maxPixels) {
            throw new BadAudioException(
                    BadAudioException.Reason.UNSUPPORTED,
                    "Its frames have %d by %d pixels, and the most is %d in all"
                            .formatted(settings.width(), settings.height(), maxPixels));
        }
        AVCodec codec = avcodec.avcodec_find_decoder(settings.codec_id());
        AVCodecContext decoder = Ffmpeg.check(avcodec.avcodec_alloc_context3(codec), "allocate a decoder");
        int code = avcodec.avcodec_parameters_to_context(decoder, settings);
        decoder.pkt_timebase(track.time_base()).thread_count(1).max_pixels(maxPixels);
        if (codec == null || code < 0 || avcodec.avcodec_open2(decoder, codec, (AVDictionary) null) < 0) {
            avcodec.avcodec_free_context(decoder);
            throw new BadAudioException(
                    BadAudioException.Reason.UNSUPPORTED,
                    "Its codec (%s) is not supported"
                            .formatted(avcodec.avcodec_get_name(settings.codec_id())
                                    .getString()));
        }
        return decoder;
    }
}
