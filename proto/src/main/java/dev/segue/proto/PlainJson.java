package dev.segue.proto;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The contract's messages as the maps and lists of plain JSON, as the HTTP API and the command give them. Unlike
 * protobuf's own mapping, names keep their underscores, 64-bit numbers are numbers, zeros are written, and {@code
 * FINISH_REASON_STOP} is {@code "stop"}. It is for messages that hold no bytes.
 */
public enum PlainJson {
    /** A message or an optional field that is unset is left out. */
    SET_FIELDS,

    /** Such a field is written with its default, so that the shape never varies. Not for a {@code oneof}. */
    ALL_FIELDS;

    public Map<String, Object> of(Message message) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isMapField()) {
                object.put(field.getName(), map((List<?>) message.getField(field)));
            } else if (this == ALL_FIELDS || !field.hasPresence() || message.hasField(field)) {
                object.put(field.getName(), value(message.getField(field)));
            }
        }
        return object;
    }

    private Map<String, Object> map(List<?> entries) {
        Map<String, Object> map = new TreeMap<>();
        for (Object each : entries) {
            Message entry = (Message) each;
            List<FieldDescriptor> keyAndValue = entry.getDescriptorForType().getFields();
            map.put(entry.getField(keyAndValue.getFirst()).toString(), value(entry.getField(keyAndValue.getLast())));
        }
        return map;
    }

    private Object value(Object value) {
        return switch (value) {
            case Message message -> of(message);
            case List<?> list -> list.stream().map(this::value).toList();
            case EnumValueDescriptor constant -> {
                String prefix =
                        constant.getType().getValues().getFirst().getName().replace("UNSPECIFIED", "");
                yield constant.getName().replace(prefix, "").toLowerCase(Locale.ROOT);
            }
            default -> value;
        };
    }
}
