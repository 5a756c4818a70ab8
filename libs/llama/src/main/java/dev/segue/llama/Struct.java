package dev.segue.llama;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A C struct, by its name in the headers and its fields in order. */
public record Struct(String name, List<MemoryLayout> fields, StructLayout layout) {
    public static Struct named(String name) {
        return new Struct(name, List.of(), MemoryLayout.structLayout());
    }

    /** This struct with more fields of one type. */
    public Struct with(ValueLayout type, String... names) {
        List<MemoryLayout> more = new ArrayList<>(fields);
        Arrays.stream(names).map(type::withName).forEach(more::add);
        return new Struct(name, List.copyOf(more), padded(more));
    }

    public long offset(String field) {
        return layout.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }

    /** Fails unless {@code value} has the field's own type. */
    public void set(MemorySegment struct, String field, Object value) {
        MemoryLayout type = layout.select(MemoryLayout.PathElement.groupElement(field));
        switch (value) {
            case Integer number -> struct.set((ValueLayout.OfInt) type, offset(field), number);
            case Long number -> struct.set((ValueLayout.OfLong) type, offset(field), number);
            case Float number -> struct.set((ValueLayout.OfFloat) type, offset(field), number);
            case Boolean flag -> struct.set((ValueLayout.OfBoolean) type, offset(field), flag);
            case MemorySegment target -> struct.set((AddressLayout) type, offset(field), target);
            default -> throw new IllegalArgumentException(field + " cannot be " + value);
        }
    }

    /** Pads the fields as a C compiler does. */
    private static StructLayout padded(List<MemoryLayout> fields) {
        List<MemoryLayout> members = new ArrayList<>();
        long size = 0;
        long alignment = 1;
        for (MemoryLayout field : fields) {
            size += pad(members, size, field.byteAlignment()) + field.byteSize();
            members.add(field);
            alignment = Math.max(alignment, field.byteAlignment());
        }
        pad(members, size, alignment);
        return MemoryLayout.structLayout(members.toArray(MemoryLayout[]::new));
    }

    private static long pad(List<MemoryLayout> members, long size, long alignment) {
        long padding = Math.floorMod(-size, alignment);
        if (padding > 0) {
            members.add(MemoryLayout.paddingLayout(padding));
        }
        return padding;
    }
}
