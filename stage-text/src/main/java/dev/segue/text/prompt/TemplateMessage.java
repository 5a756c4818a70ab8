package dev.segue.text.prompt;

import java.util.List;
import java.util.Map;

/**
 * A message as a template gets it. All its text is {@link Markup} already.
 *
 * @param texts the text before each image, and then the text after the last; any may be empty
 * @param otherFields such as {@code tool_calls} and {@code tool_call_id}, where it has them
 */
record TemplateMessage(String role, List<String> texts, Map<String, Object> otherFields) {
    static TemplateMessage of(String role, String text) {
        return new TemplateMessage(role, List.of(text), Map.of());
    }

    int images() {
        return texts.size() - 1;
    }
}
