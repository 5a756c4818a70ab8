package dev.segue.llama.current;

import static dev.segue.llama.CFunction.ofVoid;
import static dev.segue.llama.current.CurrentStructs.SAMPLER_PARAMS;
import static dev.segue.llama.current.CurrentStructs.SPEECH_INFO;
import static dev.segue.llama.current.CurrentStructs.SPEECH_INPUT;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.CFunction;

/** The functions that make speech: libmtmd's helpers, and the samplers that upstream's own tool gives them. */
final class SpeechApi {
    static final CFunction INFO = CFunction.of(SPEECH_INFO.layout(), "mtmd_gen_audio_get_info", ADDRESS);
    static final CFunction VOICE_NAME = CFunction.of(ADDRESS, "mtmd_gen_audio_voice_name", ADDRESS, JAVA_INT);
    static final CFunction GET_VOICE = CFunction.of(ADDRESS, "mtmd_gen_audio_get_voice", ADDRESS, ADDRESS);
    static final CFunction BITMAP_IS_VOICE = CFunction.of(JAVA_BOOLEAN, "mtmd_bitmap_is_voice", ADDRESS);
    static final CFunction BITMAP_IS_AUDIO = CFunction.of(JAVA_BOOLEAN, "mtmd_bitmap_is_audio", ADDRESS);
    static final CFunction BITMAP_NY = CFunction.of(JAVA_INT, "mtmd_bitmap_get_ny", ADDRESS);

    static final CFunction INIT = CFunction.of(ADDRESS, "mtmd_helper_gen_audio_init", ADDRESS, ADDRESS);
    static final CFunction FREE = ofVoid("mtmd_helper_gen_audio_free", ADDRESS);
    static final CFunction DEFAULT_INPUT = CFunction.of(SPEECH_INPUT.layout(), "mtmd_helper_gen_audio_inp_default");
    static final CFunction SET_INPUT = CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_set_input", ADDRESS, ADDRESS);
    static final CFunction MAX_FRAMES = CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_max_frames", ADDRESS);
    static final CFunction STEP_PROMPT = CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_step_prompt", ADDRESS, JAVA_INT);
    static final CFunction STEP =
            CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_step_gen", ADDRESS, JAVA_INT, ADDRESS, ADDRESS, ADDRESS);
    static final CFunction FLUSH = CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_flush", ADDRESS);
    static final CFunction OUTPUT =
            CFunction.of(JAVA_INT, "mtmd_helper_gen_audio_get_output", ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS);

    static final CFunction EMBEDDINGS = CFunction.of(ADDRESS, "llama_get_embeddings_ith", ADDRESS, JAVA_INT);
    static final CFunction MEMORY_CLEAR = ofVoid("llama_memory_clear", ADDRESS, JAVA_BOOLEAN);
    static final CFunction SUPPRESSED = CFunction.of(ADDRESS, "llama_vocab_get_suppress_tokens", ADDRESS, ADDRESS);
    static final CFunction CHAIN = CFunction.of(ADDRESS, "llama_sampler_chain_init", SAMPLER_PARAMS.layout());
    static final CFunction CHAIN_ADD = ofVoid("llama_sampler_chain_add", ADDRESS, ADDRESS);
    static final CFunction PENALTIES = CFunction.of(
            ADDRESS, "llama_sampler_init_penalties", JAVA_INT, JAVA_INT, JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
    static final CFunction TOP_K = CFunction.of(ADDRESS, "llama_sampler_init_top_k", JAVA_INT);
    static final CFunction TOP_P = CFunction.of(ADDRESS, "llama_sampler_init_top_p", JAVA_FLOAT, JAVA_LONG);
    static final CFunction MIN_P = CFunction.of(ADDRESS, "llama_sampler_init_min_p", JAVA_FLOAT, JAVA_LONG);
    static final CFunction TEMPERATURE = CFunction.of(ADDRESS, "llama_sampler_init_temp", JAVA_FLOAT);
    static final CFunction DRAW = CFunction.of(ADDRESS, "llama_sampler_init_dist", JAVA_INT);
    static final CFunction SAMPLE = CFunction.of(JAVA_INT, "llama_sampler_sample", ADDRESS, ADDRESS, JAVA_INT);

    private SpeechApi() {}
}
