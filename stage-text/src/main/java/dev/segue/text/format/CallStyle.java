package dev.segue.text.format;

/** The form in which a model was trained to write a tool call. */
public enum CallStyle {
    /** {@code {"name": "f", "arguments": {"city": "Paris"}}}, as Qwen3 and Hermes do. */
    JSON,
    /** {@code <function=f><parameter=city>Paris</parameter></function>}, as Qwen3.5 and Qwen3-Coder do. */
    TAGS
}
