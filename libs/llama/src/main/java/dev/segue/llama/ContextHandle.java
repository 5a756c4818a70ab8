package dev.segue.llama;

import java.lang.foreign.MemorySegment;

/** A {@code llama_context}, and the calls on it that both versions of the library share. For one thread at a time. */
public record ContextHandle(Llama llama, MemorySegment pointer) implements AutoCloseable {
    public void useThreads(int threads) {
        llama.run(Api.SET_N_THREADS, pointer, threads, threads);
    }

    /** The size of what {@link #save} writes. */
    public long savedBytes(int sequence) {
        return llama.asLong(Api.STATE_SEQ_GET_SIZE, pointer, sequence);
    }

    public void save(int sequence, MemorySegment into) {
        if (llama.asLong(Api.STATE_SEQ_GET_DATA, pointer, into, into.byteSize(), sequence) == 0) {
            throw new IllegalStateException("llama.cpp could not save a sequence.");
        }
    }

    /** Says whether the pool had room. */
    public boolean tryRestore(int sequence, MemorySegment saved) {
        return llama.asLong(Api.STATE_SEQ_SET_DATA, pointer, saved, saved.byteSize(), sequence) != 0;
    }

    @Override
    public void close() {
        llama.run(Api.FREE, pointer);
    }
}
