package dev.segue.llama;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** A C function's name and type. One that returns a struct is called with an allocator first. */
public record CFunction(String symbol, FunctionDescriptor descriptor) {
    public static CFunction of(MemoryLayout result, String symbol, MemoryLayout... arguments) {
        return new CFunction(symbol, FunctionDescriptor.of(result, arguments));
    }

    public static CFunction ofVoid(String symbol, MemoryLayout... arguments) {
        return new CFunction(symbol, FunctionDescriptor.ofVoid(arguments));
    }

    /** A C function pointer to {@code receiver}'s method of that name, which must never throw. */
    public static MemorySegment callback(
            MethodHandles.Lookup lookup, Object receiver, String method, FunctionDescriptor descriptor, Arena arena) {
        try {
            MethodHandle target = lookup.bind(receiver, method, descriptor.toMethodType());
            return Linker.nativeLinker().upcallStub(target, descriptor, arena);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }
}
