package dev.segue.llama.current;

import static dev.segue.llama.CFunction.ofVoid;
import static dev.segue.llama.current.CurrentStructs.CONTEXT_PARAMS;
import static dev.segue.llama.current.CurrentStructs.EMBEDDING;
import static dev.segue.llama.current.CurrentStructs.MODEL_PARAMS;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.CFunction;

/** The functions of llama.h and ggml-backend.h that are new in 1.0, or take its structs. */
public final class CurrentApi {
    static final CFunction VERSION = CFunction.of(ADDRESS, "llama_version");

    static final CFunction BACKEND_LOAD_ALL = ofVoid("ggml_backend_load_all_from_path", ADDRESS);
    static final CFunction DEVICE_BY_NAME = CFunction.of(ADDRESS, "ggml_backend_dev_by_name", ADDRESS);
    static final CFunction DEVICE_DESCRIPTION = CFunction.of(ADDRESS, "ggml_backend_dev_description", ADDRESS);
    static final CFunction DEVICE_MEMORY = ofVoid("ggml_backend_dev_memory", ADDRESS, ADDRESS, ADDRESS);

    static final CFunction MODEL_DEFAULT_PARAMS = CFunction.of(MODEL_PARAMS.layout(), "llama_model_default_params");
    static final CFunction MODEL_LOAD_FROM_SPLITS =
            CFunction.of(ADDRESS, "llama_model_load_from_splits", ADDRESS, JAVA_LONG, MODEL_PARAMS.layout());
    static final CFunction MODEL_N_EMBD_INP = CFunction.of(JAVA_INT, "llama_model_n_embd_inp", ADDRESS);
    public static final CFunction MODEL_N_SWA = CFunction.of(JAVA_INT, "llama_model_n_swa", ADDRESS);
    public static final CFunction MODEL_IS_HYBRID = CFunction.of(JAVA_BOOLEAN, "llama_model_is_hybrid", ADDRESS);

    public static final CFunction CONTEXT_DEFAULT_PARAMS =
            CFunction.of(CONTEXT_PARAMS.layout(), "llama_context_default_params");
    public static final CFunction INIT_FROM_MODEL =
            CFunction.of(ADDRESS, "llama_init_from_model", ADDRESS, CONTEXT_PARAMS.layout());
    public static final CFunction SET_CAUSAL_ATTN = ofVoid("llama_set_causal_attn", ADDRESS, JAVA_BOOLEAN);
    public static final CFunction PROCESS = CFunction.of(JAVA_INT, "llama_process", ADDRESS, JAVA_INT, ADDRESS);
    public static final CFunction SYNCHRONIZE = ofVoid("llama_synchronize", ADDRESS);

    public static final CFunction GET_MEMORY = CFunction.of(ADDRESS, "llama_get_memory", ADDRESS);
    public static final CFunction MEMORY_SEQ_RM =
            CFunction.of(JAVA_BOOLEAN, "llama_memory_seq_rm", ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT);
    public static final CFunction MEMORY_SEQ_CP =
            ofVoid("llama_memory_seq_cp", ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);

    public static final CFunction BATCH_INIT = CFunction.of(ADDRESS, "llama_batch_ext_init", ADDRESS);
    public static final CFunction BATCH_FREE = ofVoid("llama_batch_ext_free", ADDRESS);
    public static final CFunction BATCH_CLEAR = ofVoid("llama_batch_ext_clear", ADDRESS);
    public static final CFunction BATCH_ADD_TOKEN =
            CFunction.of(JAVA_INT, "llama_batch_ext_add_token", ADDRESS, JAVA_INT, JAVA_INT);
    public static final CFunction BATCH_ADD_EMBD =
            CFunction.of(JAVA_INT, "llama_batch_ext_add_embd", ADDRESS, JAVA_INT, EMBEDDING.layout());
    public static final CFunction BATCH_SET_POS =
            CFunction.of(JAVA_BOOLEAN, "llama_batch_ext_set_pos", ADDRESS, JAVA_INT, ADDRESS);
    public static final CFunction BATCH_SET_OUTPUT_LOGITS =
            CFunction.of(JAVA_BOOLEAN, "llama_batch_ext_set_output_logits", ADDRESS, JAVA_INT, JAVA_BOOLEAN);

    private CurrentApi() {}
}
