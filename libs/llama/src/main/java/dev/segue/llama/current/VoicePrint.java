package dev.segue.llama.current;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Llama;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A voice, in the form that costs a speech model least for each phrase. */
public abstract sealed class VoicePrint {
    private VoicePrint() {}

    public abstract int bytes();

    /** The caller frees it. */
    abstract MemorySegment bitmap(Llama llama, MemorySegment projector, Arena arena);

    /** One that the mmproj holds. */
    static final class Stock extends VoicePrint {
        private final String name;

        Stock(String name) {
            this.name = name;
        }

        @Override
        public int bytes() {
            return 0;
        }

        @Override
        MemorySegment bitmap(Llama llama, MemorySegment projector, Arena arena) {
            return llama.asSegment(SpeechApi.GET_VOICE, projector, arena.allocateFrom(name));
        }
    }

    /** A recording's samples, which the library encodes again for each phrase. */
    static final class Samples extends VoicePrint {
        private final float[] samples;

        Samples(float[] samples) {
            this.samples = samples;
        }

        @Override
        public int bytes() {
            return samples.length * Float.BYTES;
        }

        @Override
        MemorySegment bitmap(Llama llama, MemorySegment projector, Arena arena) {
            return audio(llama, arena, samples);
        }
    }

    /**
     * A recording's embeddings. The library takes those as a bitmap of the kind "voice", but makes one only for a stock
     * voice. So this marks an audio bitmap as one. It relies on the first fields of that private struct in the one
     * version that Segue loads: two sizes, a std::string, and the two flags.
     */
    static final class Embeddings extends VoicePrint {
        private static final long IS_AUDIO =
                2L * Integer.BYTES + (System.getProperty("os.name").startsWith("Mac") ? 24 : 32);

        private final float[] rows;
        private final int width;

        Embeddings(float[] rows, int width) {
            this.rows = rows;
            this.width = width;
        }

        @Override
        public int bytes() {
            return rows.length * Float.BYTES;
        }

        @Override
        MemorySegment bitmap(Llama llama, MemorySegment projector, Arena arena) {
            MemorySegment bitmap = audio(llama, arena, rows).reinterpret(IS_AUDIO + 2);
            bitmap.set(JAVA_INT, 0, width);
            bitmap.set(JAVA_INT, Integer.BYTES, rows.length / width);
            bitmap.set(JAVA_BOOLEAN, IS_AUDIO, false);
            bitmap.set(JAVA_BOOLEAN, IS_AUDIO + 1, true);
            if (!llama.asBoolean(SpeechApi.BITMAP_IS_VOICE, bitmap)
                    || llama.asBoolean(SpeechApi.BITMAP_IS_AUDIO, bitmap)
                    || llama.asInt(SpeechApi.BITMAP_NY, bitmap) != rows.length / width) {
                throw new IllegalStateException(
                        "This build of libmtmd lays a bitmap out in another way. Leave `library` out.");
            }
            return bitmap;
        }
    }

    private static MemorySegment audio(Llama llama, Arena arena, float[] values) {
        return llama.asSegment(
                MtmdApi.BITMAP_INIT_FROM_AUDIO, (long) values.length, arena.allocateFrom(JAVA_FLOAT, values));
    }
}
