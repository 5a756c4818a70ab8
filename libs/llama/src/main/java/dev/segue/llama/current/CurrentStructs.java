package dev.segue.llama.current;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.Struct;

/** The structs of llama.h and mtmd.h 1.0 that cross the boundary. A test holds each to the headers. */
public final class CurrentStructs {
    static final Struct MODEL_PARAMS = Struct.named("llama_model_params")
            .with(ADDRESS, "devices", "tensor_buft_overrides")
            .with(JAVA_INT, "n_gpu_layers", "split_mode", "load_mode", "lazy_mode", "main_gpu")
            .with(ADDRESS, "tensor_split", "progress_callback", "progress_callback_user_data", "kv_overrides")
            .with(JAVA_BOOLEAN, "vocab_only", "check_tensors", "use_extra_bufts", "no_host", "no_alloc", "load_mtp");

    public static final Struct CONTEXT_PARAMS = Struct.named("llama_context_params")
            .with(JAVA_INT, "n_ctx", "n_batch", "n_ubatch", "n_seq_max", "n_rs_seq")
            .with(JAVA_INT, "n_outputs_max", "n_outputs_max_per_seq", "n_threads", "n_threads_batch")
            .with(JAVA_INT, "ctx_type", "rope_scaling_type", "pooling_type", "attention_type", "flash_attn_type")
            .with(JAVA_FLOAT, "rope_freq_base", "rope_freq_scale")
            .with(JAVA_FLOAT, "yarn_ext_factor", "yarn_attn_factor", "yarn_beta_fast", "yarn_beta_slow")
            .with(JAVA_INT, "yarn_orig_ctx")
            .with(ADDRESS, "cb_eval", "cb_eval_user_data")
            .with(JAVA_INT, "type_k", "type_v")
            .with(JAVA_LONG, "moe_cache_size")
            .with(JAVA_FLOAT, "moe_cache_cpu_share")
            .with(ADDRESS, "abort_callback", "abort_callback_data")
            .with(JAVA_BOOLEAN, "embeddings", "offload_kqv", "no_perf", "op_offload", "swa_full", "kv_unified")
            .with(ADDRESS, "samplers")
            .with(JAVA_LONG, "n_samplers")
            .with(ADDRESS, "ctx_other");

    public static final Struct EMBEDDING =
            Struct.named("llama_embd").with(ADDRESS, "data").with(JAVA_LONG, "n_rows", "n_embd");

    static final Struct MTMD_PARAMS = Struct.named("mtmd_context_params")
            .with(JAVA_BOOLEAN, "use_gpu")
            .with(ADDRESS, "device")
            .with(JAVA_BOOLEAN, "print_timings")
            .with(JAVA_INT, "n_threads")
            .with(ADDRESS, "image_marker", "media_marker")
            .with(JAVA_INT, "flash_attn_type")
            .with(JAVA_BOOLEAN, "warmup")
            .with(JAVA_INT, "image_min_tokens", "image_max_tokens")
            .with(ADDRESS, "cb_eval", "cb_eval_user_data")
            .with(JAVA_INT, "batch_max_tokens")
            .with(ADDRESS, "progress_callback", "progress_callback_user_data");

    static final Struct MTMD_PART = Struct.named("mtmd_input_part").with(ADDRESS, "text", "bitmap");

    static final Struct MTMD_POSITION = Struct.named("mtmd_decoder_pos").with(JAVA_INT, "t", "x", "y", "z");

    static final Struct SAMPLER_PARAMS =
            Struct.named("llama_sampler_chain_params").with(JAVA_BOOLEAN, "no_perf");

    static final Struct SPEECH_INFO = Struct.named("mtmd_gen_audio_info")
            .with(JAVA_INT, "type", "sample_rate", "n_channels")
            .with(ADDRESS, "model_variant")
            .with(JAVA_INT, "n_voices");

    static final Struct SPEECH_INPUT = Struct.named("mtmd_helper_gen_audio_inp")
            .with(JAVA_BOOLEAN, "stream")
            .with(JAVA_INT, "seq_id")
            .with(ADDRESS, "prompt")
            .with(JAVA_LONG, "prompt_len")
            .with(JAVA_INT, "n_past", "out_mode")
            .with(ADDRESS, "speaker_ref", "speaker_ref_text", "lang")
            .with(JAVA_INT, "top_k")
            .with(JAVA_FLOAT, "top_p", "temp")
            .with(JAVA_INT, "seed")
            .with(JAVA_FLOAT, "speed", "loudness", "cfg_scale")
            .with(JAVA_INT, "flow_steps", "out_type");

    private CurrentStructs() {}
}
