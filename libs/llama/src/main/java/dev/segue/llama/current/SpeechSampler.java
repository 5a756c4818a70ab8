package dev.segue.llama.current;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Api;
import dev.segue.llama.CFunction;
import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Draws a speech model's codes, with the settings of its file or else those of upstream's tool. */
final class SpeechSampler implements AutoCloseable {
    private final Model model;
    private final Llama llama;
    private final MemorySegment chain;
    private final int[] suppressed;

    SpeechSampler(Model model, int seed) {
        this.model = model;
        this.llama = model.llama();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            MemorySegment tokens =
                    llama.asSegment(SpeechApi.SUPPRESSED, llama.asSegment(Api.MODEL_GET_VOCAB, model.pointer()), count);
            suppressed = tokens.reinterpret((long) count.get(JAVA_INT, 0) * Integer.BYTES)
                    .toArray(JAVA_INT);
            chain = llama.asSegment(SpeechApi.CHAIN, arena.allocate(CurrentStructs.SAMPLER_PARAMS.layout()));
        }
        int remembered = (int) setting("penalty_last_n", -1);
        add(
                SpeechApi.PENALTIES,
                model.vocabulary().size(),
                remembered < 0 ? SpeechRun.CONTEXT_TOKENS : remembered,
                setting("penalty_repeat", 1.05f),
                0f,
                0f);
        add(SpeechApi.TOP_K, topK());
        add(SpeechApi.TOP_P, topP(), 0L);
        add(SpeechApi.MIN_P, setting("min_p", 0.05f), 0L);
        add(SpeechApi.TEMPERATURE, setting("temp", 0.8f));
        add(SpeechApi.DRAW, seed);
    }

    int topK() {
        return (int) setting("top_k", 40);
    }

    float topP() {
        return setting("top_p", 0.95f);
    }

    /** From the context's last logits. */
    int draw(MemorySegment context) {
        Arrays.stream(suppressed).forEach(model.logits(context, -1)::forbid);
        return llama.asInt(SpeechApi.SAMPLE, chain, context, -1);
    }

    @Override
    public void close() {
        llama.run(Api.SAMPLER_FREE, chain);
    }

    private float setting(String name, float usual) {
        return model.metadata("general.sampling." + name).map(Float::parseFloat).orElse(usual);
    }

    private void add(CFunction sampler, Object... settings) {
        llama.run(SpeechApi.CHAIN_ADD, chain, llama.asSegment(sampler, settings));
    }
}
