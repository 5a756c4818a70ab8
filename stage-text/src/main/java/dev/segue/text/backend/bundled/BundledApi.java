package dev.segue.text.backend.bundled;

import static dev.segue.llama.CFunction.ofVoid;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.CFunction;
import dev.segue.llama.Struct;

/** The structs and functions of llama.h that are particular to b4916. */
final class BundledApi {
    static final Struct MODEL_PARAMS = Struct.named("llama_model_params")
            .with(ADDRESS, "devices")
            .with(JAVA_INT, "n_gpu_layers", "split_mode", "main_gpu")
            .with(ADDRESS, "tensor_split", "progress_callback", "progress_callback_user_data", "kv_overrides")
            .with(JAVA_BOOLEAN, "vocab_only", "use_mmap", "use_mlock", "check_tensors");

    static final Struct CONTEXT_PARAMS = Struct.named("llama_context_params")
            .with(JAVA_INT, "n_ctx", "n_batch", "n_ubatch", "n_seq_max", "n_threads", "n_threads_batch")
            .with(JAVA_INT, "rope_scaling_type", "pooling_type", "attention_type")
            .with(JAVA_FLOAT, "rope_freq_base", "rope_freq_scale")
            .with(JAVA_FLOAT, "yarn_ext_factor", "yarn_attn_factor", "yarn_beta_fast", "yarn_beta_slow")
            .with(JAVA_INT, "yarn_orig_ctx")
            .with(JAVA_FLOAT, "defrag_thold")
            .with(ADDRESS, "cb_eval", "cb_eval_user_data")
            .with(JAVA_INT, "type_k", "type_v")
            .with(JAVA_BOOLEAN, "logits_all", "embeddings", "offload_kqv", "flash_attn", "no_perf")
            .with(ADDRESS, "abort_callback", "abort_callback_data");

    static final Struct BATCH = Struct.named("llama_batch")
            .with(JAVA_INT, "n_tokens")
            .with(ADDRESS, "token", "embd", "pos", "n_seq_id", "seq_id", "logits");

    static final CFunction MODEL_DEFAULT_PARAMS = CFunction.of(MODEL_PARAMS.layout(), "llama_model_default_params");
    static final CFunction MODEL_LOAD_FROM_FILE =
            CFunction.of(ADDRESS, "llama_model_load_from_file", ADDRESS, MODEL_PARAMS.layout());
    static final CFunction MODEL_N_EMBD = CFunction.of(JAVA_INT, "llama_model_n_embd", ADDRESS);

    static final CFunction CONTEXT_DEFAULT_PARAMS =
            CFunction.of(CONTEXT_PARAMS.layout(), "llama_context_default_params");
    static final CFunction INIT_FROM_MODEL =
            CFunction.of(ADDRESS, "llama_init_from_model", ADDRESS, CONTEXT_PARAMS.layout());
    static final CFunction DECODE = CFunction.of(JAVA_INT, "llama_decode", ADDRESS, BATCH.layout());

    static final CFunction KV_SELF_USED_CELLS = CFunction.of(JAVA_INT, "llama_kv_self_used_cells", ADDRESS);
    static final CFunction KV_SELF_SEQ_RM =
            CFunction.of(JAVA_BOOLEAN, "llama_kv_self_seq_rm", ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT);
    static final CFunction KV_SELF_SEQ_CP =
            ofVoid("llama_kv_self_seq_cp", ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
    static final CFunction KV_SELF_DEFRAG = ofVoid("llama_kv_self_defrag", ADDRESS);
    static final CFunction KV_SELF_UPDATE = ofVoid("llama_kv_self_update", ADDRESS);

    private BundledApi() {}
}
