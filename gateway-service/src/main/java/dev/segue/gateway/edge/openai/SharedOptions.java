package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.Field;
import dev.segue.proto.SegueException;
import dev.segue.v1.Sampling;
import dev.segue.v1.Voice;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The options that several routes share. Their ranges and defaults are the pipeline's. */
final class SharedOptions {
    /** Options that ask for a result which Segue cannot give, unless they are null, false, zero or empty. */
    private static final List<String> REFUSED = List.of(
            "logprobs",
            "top_logprobs",
            "prompt_logprobs",
            "logit_bias",
            "echo",
            "suffix",
            "min_tokens",
            "stop_token_ids",
            "use_beam_search",
            "continue_final_message");

    /** Other servers' ways to constrain a reply. Ignoring one would give free text to a program that expects a form. */
    private static final List<String> FOREIGN_FORMATS = List.of(
            "grammar",
            "json_schema",
            "structured_outputs",
            "guided_json",
            "guided_regex",
            "guided_choice",
            "guided_grammar");

    private SharedOptions() {}

    static void refuseWhatCannotBeGiven(Field request) {
        REFUSED.forEach(name -> refuseIfAsked(request.get(name), "Leave it out."));
        FOREIGN_FORMATS.forEach(name -> refuseIfAsked(request.get(name), "Use response_format."));
        refuseIfAsked(request.get("functions"), "Use tools.");
        refuseIfAsked(request.get("function_call"), "Use tool_choice.");
        if (request.get("web_search_options").isPresent()) {
            throw unsupported("web_search_options", "Leave it out.");
        }
        for (String name : List.of("n", "best_of")) {
            if (request.get(name).optional(count -> count.wholeNumberFrom(1)).orElse(1) > 1) {
                throw SegueException.unsupported(name, name + " must be 1: Segue writes one reply to a request.");
            }
        }
    }

    static Sampling sampling(Field request) {
        Sampling.Builder sampling = Sampling.newBuilder();
        request.get("temperature").optional(Field::number).ifPresent(sampling::setTemperature);
        request.get("top_p").optional(Field::number).ifPresent(sampling::setTopP);
        // vLLM's clients write -1 for "off".
        request.get("top_k").optional(k -> Math.max(0, k.wholeNumberFrom(-1))).ifPresent(sampling::setTopK);
        request.get("min_p").optional(Field::number).ifPresent(sampling::setMinP);
        request.get("presence_penalty").optional(Field::number).ifPresent(sampling::setPresencePenalty);
        request.get("frequency_penalty").optional(Field::number).ifPresent(sampling::setFrequencyPenalty);
        request.get("repetition_penalty")
                .or(request.get("repeat_penalty"))
                .optional(Field::number)
                .ifPresent(sampling::setRepetitionPenalty);
        request.get("seed").optional(Field::wholeNumber).ifPresent(sampling::setSeed);
        request.get("max_completion_tokens")
                .or(request.get("max_tokens"))
                .optional(cap -> cap.wholeNumberFrom(1))
                .ifPresent(sampling::setMaxNewTokens);
        request.get("stop").oneOrMany().forEach(stop -> sampling.addStop(stop.text()));
        return sampling.setIgnoreEos(request.get("ignore_eos").flag()).build();
    }

    /** From an object with {@code voice}, as a name or as {@code {id}}, and {@code speed}. */
    static Voice voice(Field options) {
        Field name = options.get("voice");
        Voice.Builder voice = Voice.newBuilder()
                .setName(name.json().isObject() ? name.get("id").text() : name.textOr(""));
        options.get("speed").optional(Field::number).ifPresent(voice::setSpeed);
        return voice.build();
    }

    static void refuseIfAsked(Field option, String advice) {
        JsonNode value = option.json();
        boolean asked = switch (value.getNodeType()) {
            case BOOLEAN -> option.flag();
            case NUMBER -> option.number() != 0;
            case STRING -> !option.text().isEmpty();
            default -> !value.isEmpty();
        };
        if (asked) {
            throw unsupported(option.path(), advice);
        }
    }

    static SegueException unsupported(String option, String advice) {
        return SegueException.unsupported(option, "Segue does not support %s. %s".formatted(option, advice));
    }
}
