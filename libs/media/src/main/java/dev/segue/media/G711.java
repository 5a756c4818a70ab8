package dev.segue.media;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;

/** The telephone's two ways of keeping a sample in a byte, as tables that the JDK's codecs fill. */
public enum G711 {
    MU_LAW("ULAW"),
    A_LAW("ALAW");

    public static final int RATE_HZ = 8000;

    /** In the last step of both laws. The JDK's codecs overflow near full scale. */
    private static final int LOUDEST = 32_256;

    private final String encoding;

    G711(String encoding) {
        this.encoding = encoding;
    }

    private record Tables(FloatBuffer samples, ByteBuffer codes) {}

    private static final Map<G711, Tables> TABLES = new ConcurrentHashMap<>();

    public float[] decode(ByteBuffer codes) {
        FloatBuffer table = tables().samples();
        float[] samples = new float[codes.remaining()];
        for (int i = 0; i < samples.length; i++) {
            samples[i] = table.get(Byte.toUnsignedInt(codes.get(codes.position() + i)));
        }
        return samples;
    }

    public byte[] encode(float[] samples) {
        ByteBuffer table = tables().codes();
        byte[] codes = new byte[samples.length];
        for (int i = 0; i < codes.length; i++) {

            codes[i] = table.get(Math.clamp(Pcm16.step(samples[i]), -LOUDEST, LOUDEST) & 0xFFFF);
        }
        return codes;
    }

    private Tables tables() {
        return TABLES.computeIfAbsent(this, _ -> {
            var linear = new javax.sound.sampled.AudioFormat(RATE_HZ, Short.SIZE, 1, true, false);
            var law = new javax.sound.sampled.AudioFormat(
                    new javax.sound.sampled.AudioFormat.Encoding(encoding), RATE_HZ, Byte.SIZE, 1, 1, RATE_HZ, false);
            ByteBuffer everyCode = ByteBuffer.allocate(1 << Byte.SIZE);
            ByteBuffer everySample =
                    ByteBuffer.allocate(Short.BYTES << Short.SIZE).order(ByteOrder.LITTLE_ENDIAN);
            IntStream.range(0, 1 << Byte.SIZE).forEach(code -> everyCode.put((byte) code));
            IntStream.range(0, 1 << Short.SIZE).forEach(sample -> everySample.putShort((short) sample));
            return new Tables(
                    FloatBuffer.wrap(Pcm16.decode(convert(everyCode.array(), law, linear))),
                    ByteBuffer.wrap(convert(everySample.array(), linear, law)));
        });
    }

    private static byte[] convert(
            byte[] bytes, javax.sound.sampled.AudioFormat from, javax.sound.sampled.AudioFormat to) {
        try (AudioInputStream in = AudioSystem.getAudioInputStream(
                to, new AudioInputStream(new ByteArrayInputStream(bytes), from, bytes.length / from.getFrameSize()))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
