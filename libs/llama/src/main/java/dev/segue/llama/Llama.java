package dev.segue.llama;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One loaded build of llama.cpp, which stays for the life of the process. Functions are linked on first use. Arguments
 * are boxed: a call costs tens of nanoseconds, and a step takes milliseconds.
 */
public final class Llama {
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> linked = new ConcurrentHashMap<>();
    private final NativeLog log = new NativeLog();

    /** Calls nothing, so the library's version need not be known yet. */
    public Llama(SymbolLookup symbols) {
        this.symbols = symbols;
    }

    /** Takes over the library's log, and initialises it. */
    public static Llama start(SymbolLookup symbols) {
        Llama llama = new Llama(symbols);
        llama.log.install(llama, Api.LOG_SET);
        llama.run(Api.BACKEND_INIT);
        return llama;
    }

    public NativeLog log() {
        return log;
    }

    public int asInt(CFunction function, Object... arguments) {
        return (int) call(function, arguments);
    }

    public long asLong(CFunction function, Object... arguments) {
        return (long) call(function, arguments);
    }

    public boolean asBoolean(CFunction function, Object... arguments) {
        return (boolean) call(function, arguments);
    }

    public MemorySegment asSegment(CFunction function, Object... arguments) {
        return (MemorySegment) call(function, arguments);
    }

    public String asString(CFunction function, Object... arguments) {
        return asSegment(function, arguments).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    public void run(CFunction function, Object... arguments) {
        var _ = call(function, arguments);
    }

    private Object call(CFunction function, Object[] arguments) {
        MethodHandle spreader = linked.get(function.symbol());
        if (spreader == null) {
            spreader = linked.computeIfAbsent(function.symbol(), _ -> link(function));
        }
        try {
            return (Object) spreader.invokeExact(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError(function.symbol(), e);
        }
    }

    private MethodHandle link(CFunction function) {
        MethodHandle handle =
                Linker.nativeLinker().downcallHandle(symbols.findOrThrow(function.symbol()), function.descriptor());
        return handle.asSpreader(Object[].class, handle.type().parameterCount())
                .asType(MethodType.methodType(Object.class, Object[].class));
    }
}
