package dev.segue.text.prompt;

import dev.segue.llama.KnownTemplates;
import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import dev.segue.llama.Vocabulary;
import dev.segue.proto.SegueException;
import dev.segue.text.format.CallStyle;
import dev.segue.text.format.NativeTools;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A model's chat template, and what trying it out has shown about the messages that it takes. */
final class ChatTemplate {
    /** What a template is told beside the messages. */
    record Options(List<?> tools, boolean promptReply, boolean enableThinking) {}

    /** The ways to write a conversation, in order of preference. */
    private enum Form {
        /** The template, with a string as the content of a message that has no image. */
        STRINGS,
        /** The template, with a list of parts as every content. */
        PARTS,
        /** llama.cpp's own copy of the format, for a template that cannot be run here. */
        KNOWN,
        NONE
    }

    private static final Logger log = LoggerFactory.getLogger(ChatTemplate.class);
    private static final String PROBE = "Zebras yawn";

    private static final String OTHER_PROBE = "Otters hum";

    /** The last tag in some text, with any word that goes with it, as in {@code <|channel>thought}. */
    private static final Pattern LAST_TAG = Pattern.compile("(<[^<>]+>|\\[[^\\[\\]]+])\\w*$");

    private final Llama llama;
    private final String source;
    private final Jinja jinja;
    private final Map<String, String> specialTokens;
    private final Form form;
    private final boolean takesSystem;
    private final Reasoning reasoning;

    /** What the template writes for an image; empty if it knows of none, and an image then stands within the text. */
    private String placeholder = "";

    /** {@code source} is empty for a model that has no template. */
    ChatTemplate(Model model, String source, Markup markup) {
        Vocabulary vocabulary = model.vocabulary();
        this.llama = model.llama();
        this.source = source;
        jinja = new Jinja(source);
        specialTokens = Map.of(
                "bos_token",
                spelling(vocabulary, vocabulary.bos()),
                "eos_token",
                spelling(vocabulary, vocabulary.eos()));
        List<TemplateMessage> chat = List.of(
                TemplateMessage.of("user", "Hi"),
                TemplateMessage.of("assistant", "Hello"),
                TemplateMessage.of("user", PROBE));
        form = List.of(Form.STRINGS, Form.PARTS, Form.KNOWN).stream()
                .filter(candidate -> shows(candidate, chat))
                .findFirst()
                .orElse(Form.NONE);
        takesSystem = shows(form, List.of(TemplateMessage.of("system", PROBE), TemplateMessage.of("user", "Hi")));
        reasoning = findReasoning().orElse(Reasoning.THINK_TAGS);
        placeholder = findPlaceholder().filter(markup::isStructure).orElse("");
        if (form == Form.KNOWN) {
            log.warn("The model's chat template cannot be run here, so llama.cpp's copy of its format is used");
        } else if (form == Form.NONE) {
            log.warn("The model has no chat template that can be run here, so it takes only templated prompts");
        }
    }

    /** How the template has its model write calls; empty if it is better not given tools. */
    Optional<CallStyle> callStyle() {
        return form == Form.KNOWN ? Optional.empty() : NativeTools.styleOf(source);
    }

    Reasoning reasoning() {
        return reasoning;
    }

    /** False if the template drops or refuses a system message. */
    boolean takesSystem() {
        return takesSystem;
    }

    /** Each image becomes {@link Markup#MEDIA}. Its views bring their own markers. */
    String render(List<TemplateMessage> turns, Options options) {
        if (placeholder.isEmpty()) {
            return render(
                    form, turns.stream().map(ChatTemplate::withImagesInText).toList(), options);
        }
        return Markup.markMedia(render(form, turns, options), placeholder);
    }

    private static TemplateMessage withImagesInText(TemplateMessage turn) {
        return new TemplateMessage(
                turn.role(), List.of(String.join(String.valueOf(Markup.MEDIA), turn.texts())), turn.otherFields());
    }

    private boolean shows(Form candidate, List<TemplateMessage> turns) {
        return trial(candidate, turns, true).contains(PROBE);
    }

    /** A template that knows no parts prints the list itself, and what then stands between the probes is no token. */
    private Optional<String> findPlaceholder() {
        return betweenProbes(
                trial(form, List.of(new TemplateMessage("user", List.of(PROBE, OTHER_PROBE), Map.of())), true));
    }

    private Optional<Reasoning> findReasoning() {
        TemplateMessage reasoned =
                new TemplateMessage("assistant", List.of(OTHER_PROBE), Map.of("reasoning_content", PROBE));
        String written = trial(form, List.of(TemplateMessage.of("user", "Hi"), reasoned), false);
        return betweenProbes(written)
                .flatMap(close -> LAST_TAG.matcher(
                                written.substring(0, written.indexOf(PROBE)).strip())
                        .results()
                        .findFirst()
                        .map(open -> new Reasoning(open.group(), close)));
    }

    private static Optional<String> betweenProbes(String written) {
        int first = written.indexOf(PROBE);
        int second = written.indexOf(OTHER_PROBE);
        return first < 0 || second < first
                ? Optional.empty()
                : Optional.of(written.substring(first + PROBE.length(), second).strip())
                        .filter(text -> !text.isEmpty());
    }

    /** Empty if the template refuses. */
    private String trial(Form candidate, List<TemplateMessage> turns, boolean promptReply) {
        try {
            return render(candidate, turns, new Options(List.of(), promptReply, !promptReply));
        } catch (SegueException e) {
            return "";
        }
    }

    private String render(Form chosen, List<TemplateMessage> turns, Options options) {
        if (chosen == Form.NONE) {
            throw noTemplate();
        }
        if (chosen == Form.KNOWN) {
            List<KnownTemplates.Turn> plain = turns.stream()
                    .map(turn -> new KnownTemplates.Turn(turn.role(), String.join("", turn.texts())))
                    .toList();
            return KnownTemplates.render(llama, source, plain, options.promptReply())
                    .orElseThrow(ChatTemplate::noTemplate);
        }
        Map<String, Object> variables = new HashMap<>(specialTokens);
        variables.put(
                "messages", turns.stream().map(turn -> message(turn, chosen)).toList());
        variables.put("add_generation_prompt", options.promptReply());
        variables.put("enable_thinking", options.enableThinking());
        if (!options.tools().isEmpty()) {
            variables.put("tools", options.tools());
        }
        return jinja.render(variables);
    }

    private static Map<String, Object> message(TemplateMessage turn, Form chosen) {
        Map<String, Object> message = new HashMap<>(turn.otherFields());
        message.put("role", turn.role());
        List<Map<String, String>> parts = new ArrayList<>();
        for (int i = 0; i <= turn.images(); i++) {
            if (i > 0) {
                parts.add(Map.of("type", "image"));
            }
            if (turn.images() == 0 || !turn.texts().get(i).isEmpty()) {
                parts.add(Map.of("type", "text", "text", turn.texts().get(i)));
            }
        }
        message.put(
                "content",
                chosen == Form.STRINGS && turn.images() == 0 ? turn.texts().getFirst() : parts);
        return message;
    }

    private static String spelling(Vocabulary vocabulary, OptionalInt token) {
        return token.isPresent() ? vocabulary.spelling(token.getAsInt()) : "";
    }

    private static SegueException noTemplate() {
        return SegueException.unsupported(
                "messages", "The thinker's model has no chat template that Segue can run. Send a templated prompt.");
    }
}
