package dev.segue.text.gguf;

import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Writes a checkpoint's byte-level BPE tokenizer, its special tokens and its chat template as GGUF metadata. */
final class TokenizerFiles {
    // The format's numbers for the kinds of token.
    private static final int NORMAL = 1;
    private static final int CONTROL = 3;
    private static final int USER_DEFINED = 4;
    private static final int UNUSED = 5;

    private static final String LLAMA3_WORDS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}"
            + "| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

    private final Checkpoint checkpoint;
    private final JsonNode tokenizer;
    private final JsonNode settings;

    TokenizerFiles(Checkpoint checkpoint) {
        this.checkpoint = checkpoint;
        tokenizer = checkpoint.json("tokenizer.json");
        settings = optionalJson("tokenizer_config.json");
    }

    void describe(GgufWriter header, int size) throws IOException {
        header.putString("tokenizer.ggml.model", "gpt2");
        header.putString("tokenizer.ggml.pre", wordSplitter());
        String[] tokens = new String[size];
        int[] kinds = new int[size];
        Arrays.setAll(tokens, id -> "[PAD" + id + "]");
        Arrays.fill(kinds, UNUSED);
        for (var token : tokenizer.at("/model/vocab").properties()) {
            int id = checked(token.getValue().asInt(-1), size);
            tokens[id] = token.getKey();
            kinds[id] = NORMAL;
        }
        for (JsonNode token : tokenizer.path("added_tokens")) {
            int id = checked(token.path("id").asInt(-1), size);
            tokens[id] = token.path("content").asString("");
            kinds[id] = token.path("special").asBoolean(false) ? CONTROL : USER_DEFINED;
        }
        List<String> spellings = List.of(tokens);
        header.putStrings("tokenizer.ggml.tokens", spellings);
        header.putInts("tokenizer.ggml.token_type", kinds);
        header.putStrings("tokenizer.ggml.merges", merges());
        describeSpecialTokens(header, spellings);
        chatTemplate().ifPresent(template -> header.putString("tokenizer.chat_template", template));
    }

    private void describeSpecialTokens(GgufWriter header, List<String> spellings) {
        int bos = spellings.indexOf(spelling("bos_token"));
        List<Integer> endings = new ArrayList<>(List.of(spellings.indexOf(spelling("eos_token"))));
        JsonNode listed = optionalJson("generation_config.json").path("eos_token_id");
        (listed.isArray() ? listed.values() : List.of(listed)).forEach(id -> endings.add(id.asInt(-1)));
        List<Integer> known = endings.stream()
                .filter(id -> id >= 0 && id < spellings.size())
                .distinct()
                .toList();
        if (known.isEmpty()) {
            throw ModelException.invalid(checkpoint.source() + " names no eos_token, so its replies would never end.");
        }
        // The format has three places for a token that ends a reply.
        List<String> places = List.of("eos", "eot", "eom");
        for (int i = 0; i < Math.min(known.size(), places.size()); i++) {
            header.putInt("tokenizer.ggml." + places.get(i) + "_token_id", known.get(i));
        }
        header.putInt("tokenizer.ggml.bos_token_id", bos >= 0 ? bos : known.getFirst());
        boolean addsBos = tokenizer.path("post_processor").findValues("single").stream()
                .anyMatch(pieces -> pieces.path(0).has("SpecialToken"));
        header.putBoolean("tokenizer.ggml.add_bos_token", addsBos && bos >= 0);
    }

    /** llama.cpp's name for the way in which the tokenizer cuts text into words. */
    private String wordSplitter() {
        JsonNode splitter = tokenizer.path("pre_tokenizer");
        List<String> steps = new ArrayList<>();
        for (JsonNode step :
                splitter.has("pretokenizers") ? splitter.path("pretokenizers").values() : List.of(splitter)) {
            steps.add(
                    switch (step.path("type").asString("none")) {
                        case "Digits" -> step.path("individual_digits").asBoolean(false) ? "digits" : "numbers";
                        case "Split" ->
                            step.at("/pattern/Regex").asString("").equals(LLAMA3_WORDS) ? "llama3" : "a pattern";
                        case "ByteLevel" -> step.path("add_prefix_space").asBoolean(false) ? "spaced bytes" : "bytes";
                        case String other -> other;
                    });
        }
        String kind = tokenizer.at("/model/type").asString("BPE") + " split by " + String.join(", ", steps)
                + (tokenizer.hasNonNull("normalizer") ? ", with a normalizer" : "");
        return switch (kind) {
            case "BPE split by digits, bytes" -> "smollm";
            case "BPE split by llama3, bytes" -> "llama-bpe";
            case "BPE split by bytes" -> "gpt-2";
            default ->
                throw ModelException.unsupportedArchitecture(
                        checkpoint.source(),
                        "llama with the tokenizer " + kind,
                        "the tokenizers of SmolLM, Llama 3 and GPT-2; give any other model as a GGUF file");
        };
    }

    private List<String> merges() {
        return tokenizer
                .at("/model/merges")
                .valueStream()
                .map(merge -> merge.isArray()
                        ? merge.path(0).asString() + " " + merge.path(1).asString()
                        : merge.asString())
                .toList();
    }

    /** Looks where transformers does, in the same order. */
    private Optional<String> chatTemplate() throws IOException {
        if (checkpoint.has("chat_template.jinja")) {
            return Optional.of(Files.readString(checkpoint.file("chat_template.jinja")));
        }
        JsonNode template = (checkpoint.has("chat_template.json") ? checkpoint.json("chat_template.json") : settings)
                .path("chat_template");
        for (JsonNode named : template) {
            if (named.path("name").asString("").equals("default")) {
                return named.path("template").stringValueOpt();
            }
        }
        return template.stringValueOpt();
    }

    private String spelling(String role) {
        JsonNode token = settings.path(role);
        return (token.isObject() ? token.path("content") : token).asString("");
    }

    private int checked(int id, int size) {
        if (id < 0 || id >= size) {
            throw ModelException.invalid("The tokenizer of %s has the id %d, but its model has only %d embeddings."
                    .formatted(checkpoint.source(), id, size));
        }
        return id;
    }

    private JsonNode optionalJson(String name) {
        return checkpoint.has(name) ? checkpoint.json(name) : MissingNode.getInstance();
    }
}
