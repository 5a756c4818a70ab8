package dev.segue.text.prompt;

import dev.segue.llama.Model;
import dev.segue.llama.Vocabulary;
import dev.segue.proto.Conversations;
import dev.segue.proto.SegueException;
import dev.segue.text.format.CallStyle;
import dev.segue.text.format.NativeTools;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.format.ToolPrompt;
import dev.segue.v1.Conversation;
import dev.segue.v1.ThinkStart;
import java.util.List;

/** Writes prompts as one model expects them. Any thread may use it. */
public final class Prompter {
    private final Vocabulary vocabulary;
    private final Markup markup;
    private final ChatTemplate template;
    private final ViewRules viewRules;
    private final String systemPrompt;
    private final int maxTokens;

    /**
     * @param systemPrompt opens a conversation that has no system message; may be empty
     * @param maxTokens the longest sequence that the thinker can hold
     */
    public Prompter(Model model, ViewRules viewRules, String systemPrompt, int maxTokens) {
        this(model, model.metadata("tokenizer.chat_template").orElse(""), viewRules, systemPrompt, maxTokens);
    }

    Prompter(Model model, String templateSource, ViewRules viewRules, String systemPrompt, int maxTokens) {
        this.vocabulary = model.vocabulary();
        this.markup = new Markup(vocabulary);
        this.template = new ChatTemplate(model, templateSource, markup);
        this.viewRules = viewRules;
        this.systemPrompt = systemPrompt;
        this.maxTokens = maxTokens;
    }

    /** How these prompts ask the model to write its calls. */
    public CallStyle callStyle() {
        return template.callStyle().orElse(CallStyle.JSON);
    }

    public Reasoning reasoning() {
        return template.reasoning();
    }

    /** Begins a request's prompt, which its fills then complete. */
    public Draft draft(ThinkStart start) {
        if (start.hasPrompt()) {
            Places none = new Places(Conversation.getDefaultInstance(), viewRules);
            return new Draft(none, () -> Markup.withoutPlaces(start.getPrompt()), this::newCells, false);
        }
        if (start.getConversation().getMessagesCount() == 0) {
            throw SegueException.invalid("messages", "A request needs a prompt or at least one message.");
        }
        Conversation instructed = Conversations.instructed(start.getConversation(), systemPrompt);
        boolean takesTools = template.callStyle().isPresent();
        Conversation conversation = takesTools ? instructed : ToolPrompt.inline(instructed, start.getFormat());
        Places places = new Places(conversation, viewRules);
        List<?> tools = takesTools ? Turns.plain(NativeTools.tools(start.getFormat()), markup) : List.of();
        boolean reasons = start.getEnableThinking() && ReplyShape.opensFreely(start.getFormat());
        // What follows a prefill is another message, or more of its last, as often as a reply.
        var options = new ChatTemplate.Options(tools, !start.getPrefillOnly(), reasons);
        return new Draft(places, () -> render(conversation, places, options), this::newCells, start.getPrefillOnly());
    }

    private String render(Conversation conversation, Places places, ChatTemplate.Options options) {
        List<TemplateMessage> turns = Turns.of(conversation, places, markup);
        return template.render(template.takesSystem() ? turns : Turns.withoutSystem(turns), options);
    }

    private Cells newCells() {
        return new Cells(vocabulary, markup, template.reasoning(), maxTokens);
    }
}
