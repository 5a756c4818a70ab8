package dev.segue.llama.current;

import static dev.segue.llama.CFunction.ofVoid;
import static dev.segue.llama.current.CurrentStructs.MTMD_PARAMS;
import static dev.segue.llama.current.CurrentStructs.MTMD_POSITION;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.CFunction;

/** The functions of mtmd.h that Segue calls. */
final class MtmdApi {
    static final CFunction LOG_SET = ofVoid("mtmd_log_set", ADDRESS, ADDRESS);
    static final CFunction DEFAULT_PARAMS = CFunction.of(MTMD_PARAMS.layout(), "mtmd_context_params_default");
    static final CFunction INIT_FROM_FILE =
            CFunction.of(ADDRESS, "mtmd_init_from_file", ADDRESS, ADDRESS, MTMD_PARAMS.layout());
    static final CFunction FREE = ofVoid("mtmd_free", ADDRESS);
    static final CFunction SUPPORT_VISION = CFunction.of(JAVA_BOOLEAN, "mtmd_support_vision", ADDRESS);
    static final CFunction SUPPORT_AUDIO = CFunction.of(JAVA_BOOLEAN, "mtmd_support_audio", ADDRESS);
    static final CFunction AUDIO_SAMPLE_RATE = CFunction.of(JAVA_INT, "mtmd_get_audio_sample_rate", ADDRESS);
    static final CFunction USE_NON_CAUSAL = CFunction.of(JAVA_BOOLEAN, "mtmd_decode_use_non_causal", ADDRESS, ADDRESS);

    static final CFunction BITMAP_INIT = CFunction.of(ADDRESS, "mtmd_bitmap_init", JAVA_INT, JAVA_INT, ADDRESS);
    static final CFunction BITMAP_INIT_FROM_AUDIO =
            CFunction.of(ADDRESS, "mtmd_bitmap_init_from_audio", JAVA_LONG, ADDRESS);
    static final CFunction BITMAP_FREE = ofVoid("mtmd_bitmap_free", ADDRESS);

    static final CFunction TOKENIZE_FROM_PARTS =
            CFunction.of(JAVA_INT, "mtmd_tokenize_from_parts", ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, JAVA_BOOLEAN);
    static final CFunction CHUNKS_INIT = CFunction.of(ADDRESS, "mtmd_input_chunks_init");
    static final CFunction CHUNKS_SIZE = CFunction.of(JAVA_LONG, "mtmd_input_chunks_size", ADDRESS);
    static final CFunction CHUNKS_GET = CFunction.of(ADDRESS, "mtmd_input_chunks_get", ADDRESS, JAVA_LONG);
    static final CFunction CHUNKS_FREE = ofVoid("mtmd_input_chunks_free", ADDRESS);
    static final CFunction CHUNK_TYPE = CFunction.of(JAVA_INT, "mtmd_input_chunk_get_type", ADDRESS);
    static final CFunction CHUNK_TEXT = CFunction.of(ADDRESS, "mtmd_input_chunk_get_tokens_text", ADDRESS, ADDRESS);
    static final CFunction CHUNK_IMAGE = CFunction.of(ADDRESS, "mtmd_input_chunk_get_tokens_image", ADDRESS);
    static final CFunction CHUNK_N_TOKENS = CFunction.of(JAVA_LONG, "mtmd_input_chunk_get_n_tokens", ADDRESS);
    static final CFunction CHUNK_N_POS = CFunction.of(JAVA_INT, "mtmd_input_chunk_get_n_pos", ADDRESS);
    static final CFunction DECODER_POS =
            CFunction.of(MTMD_POSITION.layout(), "mtmd_image_tokens_get_decoder_pos", ADDRESS, JAVA_INT, JAVA_LONG);

    static final CFunction ENCODE_CHUNK = CFunction.of(JAVA_INT, "mtmd_encode_chunk", ADDRESS, ADDRESS);
    static final CFunction OUTPUT_EMBD = CFunction.of(ADDRESS, "mtmd_get_output_embd", ADDRESS);

    private MtmdApi() {}
}
