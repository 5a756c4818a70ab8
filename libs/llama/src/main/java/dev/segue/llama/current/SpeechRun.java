package dev.segue.llama.current;

import static dev.segue.llama.current.CurrentStructs.CONTEXT_PARAMS;
import static dev.segue.llama.current.CurrentStructs.SPEECH_INPUT;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.ContextHandle;
import dev.segue.llama.Llama;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says one text after another, a step at a time, in a context of its own so that other runs can take turns with it. */
public final class SpeechRun implements AutoCloseable {
    /** Half a minute of reference, a long sentence, and its speech; twice over for a model that uses guidance. */
    public static final int CONTEXT_TOKENS = 3072;

    /** Of the prompt. A step cannot be stopped, so this bounds the wait for an abort. */
    public static final int STEP_TOKENS = 64;

    /** A frame is 80 ms. The decoder is run after this many, then after twice as many more each time, up to a second. */
    private static final int FIRST_FRAMES = 3;

    private static final int MAX_HELD_FRAMES = 12;
    private static final int OUTPUT_PCM = 0;

    private final SpeechModel model;
    private final Llama llama;
    private final ContextHandle context;
    private final MemorySegment helper;

    private @Nullable SpeechSampler sampler;
    private MemorySegment state = MemorySegment.NULL;
    private int frames;
    private int window;
    private int decodeAt;
    private boolean over = true;

    public SpeechRun(SpeechModel model) {
        this.model = model;
        this.llama = model.device.llama();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment params = llama.asSegment(CurrentApi.CONTEXT_DEFAULT_PARAMS, arena);
            CONTEXT_PARAMS.set(params, "n_ctx", CONTEXT_TOKENS);
            CONTEXT_PARAMS.set(params, "n_batch", 2 * STEP_TOKENS);
            CONTEXT_PARAMS.set(params, "n_ubatch", 2 * STEP_TOKENS);
            // Guidance takes a second sequence.
            CONTEXT_PARAMS.set(params, "n_seq_max", 2);
            CONTEXT_PARAMS.set(params, "kv_unified", true);
            CONTEXT_PARAMS.set(params, "embeddings", true);
            CONTEXT_PARAMS.set(params, "no_perf", true);
            llama.log().takeError();
            context = new ContextHandle(
                    llama, llama.asSegment(CurrentApi.INIT_FROM_MODEL, model.backbone.pointer(), params));
        }
        if (context.pointer().address() == 0) {
            throw model.device.failure("allocate a context for speech");
        }
        helper = llama.asSegment(SpeechApi.INIT, context.pointer(), model.projector.pointer());
        if (helper.address() == 0) {
            context.close();
            throw model.device.failure("start the model's speech");
        }
    }

    /**
     * Gives up whatever it was saying.
     *
     * @param text has a letter or a digit
     * @param language an ISO 639-1 code
     */
    public void begin(String text, VoicePrint voice, String language, long seed) {
        llama.run(SpeechApi.MEMORY_CLEAR, llama.asSegment(CurrentApi.GET_MEMORY, context.pointer()), true);
        // The library takes the highest unsigned value to mean "any".
        int narrowSeed = (int) Math.floorMod(seed, 0xFFFF_FFFFL);
        closeSampler();
        sampler = new SpeechSampler(model.backbone, narrowSeed);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment prompt = arena.allocateFrom(plain(text));
            MemorySegment bitmap = voice.bitmap(llama, model.projector.pointer(), arena);
            MemorySegment input = llama.asSegment(SpeechApi.DEFAULT_INPUT, arena);
            Map.<String, Object>of(
                            "stream",
                            true,
                            "out_type",
                            OUTPUT_PCM,
                            "prompt",
                            prompt,
                            "prompt_len",
                            prompt.byteSize() - 1,
                            "speaker_ref",
                            bitmap,
                            "lang",
                            arena.allocateFrom(language),
                            "top_k",
                            sampler.topK(),
                            "top_p",
                            sampler.topP(),
                            "seed",
                            narrowSeed)
                    .forEach((field, value) -> SPEECH_INPUT.set(input, field, value));
            int status = llama.asInt(SpeechApi.SET_INPUT, helper, input);
            llama.run(MtmdApi.BITMAP_FREE, bitmap);
            require(status == 0, "take the text");
        }
        state = MemorySegment.NULL;
        frames = 0;
        window = FIRST_FRAMES;
        decodeAt = FIRST_FRAMES;
        over = false;
    }

    public boolean isOver() {
        return over;
    }

    /** Reads a little of the prompt or makes one frame, and returns whatever samples that completes. */
    public float[] step(int threads) {
        context.useThreads(threads);
        if (state.address() == 0) {
            int unread = llama.asInt(SpeechApi.STEP_PROMPT, helper, STEP_TOKENS);
            require(unread >= 0, "read the text");
            state = unread == 0 ? llama.asSegment(SpeechApi.EMBEDDINGS, context.pointer(), -1) : MemorySegment.NULL;
            llama.run(CurrentApi.SYNCHRONIZE, context.pointer());
            return new float[0];
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment next = arena.allocate(ADDRESS);
            MemorySegment stop = arena.allocate(JAVA_BOOLEAN);
            int code = Objects.requireNonNull(sampler).draw(context.pointer());
            require(llama.asInt(SpeechApi.STEP, helper, code, state, next, stop) == 0, "make a frame");
            state = next.get(ADDRESS, 0);
            over = stop.get(JAVA_BOOLEAN, 0)
                    || state.address() == 0
                    || ++frames == llama.asInt(SpeechApi.MAX_FRAMES, helper);
            if (over || (model.family.causal && frames == decodeAt)) {
                require(llama.asInt(SpeechApi.FLUSH, helper) == 0, "decode its frames");
                window = Math.min(2 * window, MAX_HELD_FRAMES);
                decodeAt += window;
            }
            return output(arena);
        }
    }

    @Override
    public void close() {
        closeSampler();
        llama.run(SpeechApi.FREE, helper);
        context.close();
    }

    /** The helpers would read the spelling of a marker, such as {@code <|im_end|>} or {@code [laugh]}, as the marker. */
    private static String plain(String text) {
        return text.replaceAll("[<>\\[\\]\0]", " ");
    }

    private float[] output(Arena arena) {
        MemorySegment data = arena.allocate(ADDRESS);
        MemorySegment bytes = arena.allocate(JAVA_LONG);
        require(
                llama.asInt(SpeechApi.OUTPUT, helper, arena.allocate(JAVA_INT), data, bytes, MemorySegment.NULL) == 0,
                "give its samples");
        return data.get(ADDRESS, 0).reinterpret(bytes.get(JAVA_LONG, 0)).toArray(JAVA_FLOAT);
    }

    private void require(boolean succeeded, String what) {
        if (!succeeded) {
            throw new IllegalStateException(
                    "libmtmd could not " + what + ": " + llama.log().takeError());
        }
    }

    private void closeSampler() {
        if (sampler != null) {
            sampler.close();
            sampler = null;
        }
    }
}
