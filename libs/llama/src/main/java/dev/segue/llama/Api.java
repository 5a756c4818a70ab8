package dev.segue.llama;

import static dev.segue.llama.CFunction.ofVoid;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/** The functions and structs of llama.h that are the same in every version that Segue runs. */
public final class Api {
    public static final Struct TOKEN_DATA =
            Struct.named("llama_token_data").with(JAVA_INT, "id").with(JAVA_FLOAT, "logit", "p");

    public static final Struct TOKEN_DATA_ARRAY = Struct.named("llama_token_data_array")
            .with(ADDRESS, "data")
            .with(JAVA_LONG, "size", "selected")
            .with(JAVA_BOOLEAN, "sorted");

    static final CFunction BACKEND_INIT = ofVoid("llama_backend_init");
    static final CFunction LOG_SET = ofVoid("llama_log_set", ADDRESS, ADDRESS);

    static final CFunction MODEL_FREE = ofVoid("llama_model_free", ADDRESS);
    public static final CFunction MODEL_GET_VOCAB = CFunction.of(ADDRESS, "llama_model_get_vocab", ADDRESS);
    static final CFunction MODEL_N_CTX_TRAIN = CFunction.of(JAVA_INT, "llama_model_n_ctx_train", ADDRESS);
    static final CFunction MODEL_ROPE_TYPE = CFunction.of(JAVA_INT, "llama_model_rope_type", ADDRESS);
    static final CFunction MODEL_HAS_ENCODER = CFunction.of(JAVA_BOOLEAN, "llama_model_has_encoder", ADDRESS);
    public static final CFunction MODEL_IS_RECURRENT = CFunction.of(JAVA_BOOLEAN, "llama_model_is_recurrent", ADDRESS);
    static final CFunction MODEL_META_VAL_STR =
            CFunction.of(JAVA_INT, "llama_model_meta_val_str", ADDRESS, ADDRESS, ADDRESS, JAVA_LONG);
    static final CFunction CHAT_APPLY_TEMPLATE = CFunction.of(
            JAVA_INT, "llama_chat_apply_template", ADDRESS, ADDRESS, JAVA_LONG, JAVA_BOOLEAN, ADDRESS, JAVA_INT);

    static final CFunction VOCAB_TYPE = CFunction.of(JAVA_INT, "llama_vocab_type", ADDRESS);
    static final CFunction VOCAB_N_TOKENS = CFunction.of(JAVA_INT, "llama_vocab_n_tokens", ADDRESS);
    static final CFunction VOCAB_BOS = CFunction.of(JAVA_INT, "llama_vocab_bos", ADDRESS);
    static final CFunction VOCAB_EOS = CFunction.of(JAVA_INT, "llama_vocab_eos", ADDRESS);
    static final CFunction VOCAB_GET_ADD_BOS = CFunction.of(JAVA_BOOLEAN, "llama_vocab_get_add_bos", ADDRESS);
    static final CFunction VOCAB_GET_ATTR = CFunction.of(JAVA_INT, "llama_vocab_get_attr", ADDRESS, JAVA_INT);
    static final CFunction VOCAB_IS_EOG = CFunction.of(JAVA_BOOLEAN, "llama_vocab_is_eog", ADDRESS, JAVA_INT);
    static final CFunction TOKENIZE = CFunction.of(
            JAVA_INT, "llama_tokenize", ADDRESS, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, JAVA_BOOLEAN, JAVA_BOOLEAN);
    static final CFunction TOKEN_TO_PIECE = CFunction.of(
            JAVA_INT, "llama_token_to_piece", ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, JAVA_BOOLEAN);

    public static final CFunction FREE = ofVoid("llama_free", ADDRESS);
    public static final CFunction SET_N_THREADS = ofVoid("llama_set_n_threads", ADDRESS, JAVA_INT, JAVA_INT);
    static final CFunction GET_LOGITS_ITH = CFunction.of(ADDRESS, "llama_get_logits_ith", ADDRESS, JAVA_INT);

    public static final CFunction STATE_SEQ_GET_SIZE =
            CFunction.of(JAVA_LONG, "llama_state_seq_get_size", ADDRESS, JAVA_INT);
    public static final CFunction STATE_SEQ_GET_DATA =
            CFunction.of(JAVA_LONG, "llama_state_seq_get_data", ADDRESS, ADDRESS, JAVA_LONG, JAVA_INT);
    public static final CFunction STATE_SEQ_SET_DATA =
            CFunction.of(JAVA_LONG, "llama_state_seq_set_data", ADDRESS, ADDRESS, JAVA_LONG, JAVA_INT);

    static final CFunction SAMPLER_INIT_GRAMMAR =
            CFunction.of(ADDRESS, "llama_sampler_init_grammar", ADDRESS, ADDRESS, ADDRESS);
    static final CFunction SAMPLER_APPLY = ofVoid("llama_sampler_apply", ADDRESS, ADDRESS);
    static final CFunction SAMPLER_ACCEPT = ofVoid("llama_sampler_accept", ADDRESS, JAVA_INT);
    public static final CFunction SAMPLER_FREE = ofVoid("llama_sampler_free", ADDRESS);

    private Api() {}
}
