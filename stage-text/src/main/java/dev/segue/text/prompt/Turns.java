package dev.segue.text.prompt;

import dev.segue.text.format.NativeTools;
import dev.segue.v1.Conversation;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a conversation as the turns that a template takes. */
final class Turns {
    private Turns() {}

    static List<TemplateMessage> of(Conversation conversation, Places places, Markup markup) {
        List<TemplateMessage> turns = new ArrayList<>();
        int place = 0;
        for (Message message : conversation.getMessagesList()) {
            List<String> texts = new ArrayList<>();
            StringBuilder text = new StringBuilder();
            for (Part part : message.getPartsList()) {
                if (part.hasImage()) {
                    place++;
                    texts.add(text.toString());
                    text.setLength(0);
                } else if (part.hasRecording() && places.hasViews(place)) {
                    place++;
                    text.append(Markup.MEDIA);
                } else if (part.hasRecording()) {
                    join(text, places.transcript(place++).map(markup::plain).orElse(String.valueOf(Markup.PENDING)));
                } else {
                    join(text, markup.plain(part.getText()));
                }
            }
            texts.add(text.toString());
            Map<String, Object> toolFields = new HashMap<>();
            if (message.getToolCallsCount() > 0) {
                toolFields.put("tool_calls", plain(NativeTools.calls(message), markup));
            }
            if (!message.getToolCallId().isEmpty()) {
                toolFields.put("tool_call_id", markup.plain(message.getToolCallId()));
            }
            turns.add(new TemplateMessage(role(message), texts, toolFields));
        }
        return turns;
    }

    /** For a template that has no system role: such a message is the user's, and opens the user's next. */
    static List<TemplateMessage> withoutSystem(List<TemplateMessage> turns) {
        List<TemplateMessage> folded = new ArrayList<>();
        boolean afterSystem = false;
        for (TemplateMessage turn : turns) {
            boolean system = turn.role().equals("system");
            List<String> texts = new ArrayList<>(turn.texts());
            if (afterSystem && (system || turn.role().equals("user"))) {
                List<String> before = folded.removeLast().texts();
                texts.set(0, before.getLast() + "\n\n" + texts.getFirst());
                texts.addAll(0, before.subList(0, before.size() - 1));
            }
            folded.add(new TemplateMessage(system ? "user" : turn.role(), texts, turn.otherFields()));
            afterSystem = system;
        }
        return folded;
    }

    /** Escapes every string in a tree of lists and maps. */
    static List<?> plain(List<?> values, Markup markup) {
        return values.stream().map(value -> plainValue(value, markup)).toList();
    }

    private static @Nullable Object plainValue(@Nullable Object value, Markup markup) {
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> escaped = new LinkedHashMap<>();
            map.forEach((key, item) -> escaped.put(markup.plain(String.valueOf(key)), plainValue(item, markup)));
            return escaped;
        }
        if (value instanceof List<?> list) {
            return plain(list, markup);
        }
        return value instanceof String text ? markup.plain(text) : value;
    }

    /** Neighbouring pieces of text each get a line, unless they bring white space of their own. */
    private static void join(StringBuilder text, String next) {
        if (!text.isEmpty()
                && !next.isEmpty()
                && text.charAt(text.length() - 1) != Markup.MEDIA
                && !Character.isWhitespace(text.charAt(text.length() - 1))
                && !Character.isWhitespace(next.charAt(0))) {
            text.append('\n');
        }
        text.append(next);
    }

    private static String role(Message message) {
        return switch (message.getRole()) {
            case ROLE_SYSTEM -> "system";
            case ROLE_ASSISTANT -> "assistant";
            case ROLE_TOOL -> "tool";
            case ROLE_USER, ROLE_UNSPECIFIED, UNRECOGNIZED -> "user";
        };
    }
}
