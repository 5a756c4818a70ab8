package dev.segue.text.backend.llamaserver;

import dev.segue.text.external.EngineRequestBody;
import dev.segue.text.external.OpenAiRequest;
import dev.segue.text.external.ThinkInput;
import dev.segue.text.format.ReplyParser;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.format.ToolPrompt;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ToolChoice;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** A request in llama-server's dialect, and the parser for its reply. */
record LlamaRequest(String path, EngineRequestBody body, ReplyParser parser) {
    /**
     * Tools and formats go to the server, except where it would drop them: with a templated prompt, or a template that
     * knows nothing of tools. There they are rendered and enforced as for the built-in engine.
     */
    static LlamaRequest of(ThinkInput input, boolean knowsTools, Function<ReplyFormat, ReplyShape> compile) {
        ThinkStart start = input.start();
        boolean ours = start.hasPrompt() || (!knowsTools && usesTools(start));
        ReplyShape shape = compile.apply(ours ? start.getFormat() : ReplyFormat.getDefaultInstance());
        ThinkStart.Builder sent = start.toBuilder().setFormat(ours ? ReplyFormat.getDefaultInstance() : unnamed(start));
        if (ours && start.hasConversation()) {
            sent.setConversation(ToolPrompt.inline(start.getConversation(), start.getFormat()));
        }
        EngineRequestBody body = OpenAiRequest.body(sent.build(), "segue", input.cap());
        ObjectNode json = body.json();
        shape.grammar().ifPresent(grammar -> json.put("grammar", grammar));
        json.optional("repetition_penalty").ifPresent(penalty -> json.set("repeat_penalty", penalty));
        if (!json.has("top_k")) {
            json.put("top_k", 0); // Its own default is 40.
        }
        if (json.has("tools") && !json.has("parallel_tool_calls")) {
            json.put("parallel_tool_calls", true);
        }
        // It then answers as soon as it takes the request, and finds a closed connection after any batch of the
        // prefill.
        json.put("return_progress", true);
        return new LlamaRequest("/v1" + OpenAiRequest.path(start), body, shape.newParser());
    }

    private static boolean usesTools(ThinkStart start) {
        return start.getFormat().getToolsCount() > 0
                || start.getConversation().getMessagesList().stream()
                        .anyMatch(message -> message.getRole() == Role.ROLE_TOOL || message.getToolCallsCount() > 0);
    }

    /** The server takes a named choice as "auto". One call to the only tool on offer means what was asked. */
    private static ReplyFormat unnamed(ThinkStart start) {
        ReplyFormat format = start.getFormat();
        if (format.getToolChoice() != ToolChoice.TOOL_CHOICE_REQUIRED
                || format.getRequiredTool().isEmpty()) {
            return format;
        }
        return format.toBuilder()
                .clearRequiredTool()
                .setSingleToolCall(true)
                .clearTools()
                .addAllTools(format.getToolsList().stream()
                        .filter(tool -> tool.getName().equals(format.getRequiredTool()))
                        .toList())
                .build();
    }
}
