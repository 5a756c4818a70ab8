package dev.segue.text.builtin;

import dev.segue.llama.GrammarState;
import dev.segue.llama.Vocabulary;
import dev.segue.proto.SegueException;
import dev.segue.text.batch.Engine;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.reply.ReplyWriter;
import dev.segue.v1.ThinkStart;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request's format, compiled, and the native grammar that it holds until this is closed. */
final class Shaping implements AutoCloseable {
    private final ThinkStart start;
    private final Vocabulary vocabulary;
    private final ReplyShape shape;
    private final @Nullable GrammarState grammar;

    Shaping(ThinkStart start, Vocabulary vocabulary, ReplyShape shape) {
        this.start = start;
        this.vocabulary = vocabulary;
        this.shape = shape;
        grammar = start.getPrefillOnly()
                ? null
                : shape.grammar().map(gbnf -> onDeepStack(() -> parse(gbnf))).orElse(null);
    }

    /** The reply, brought up to where a lost replica left it. */
    ReplyWriter begin(ReplyWriter.Outset outset) {
        ReplyWriter reply = new ReplyWriter(start, outset, vocabulary, shape.newParser(), grammar);
        Supplier<ReplyWriter> replay = () -> {
            start.getResumeTokenIdsList().forEach(reply::replay);
            return reply;
        };
        return grammar == null || start.getResumeTokenIdsCount() == 0 ? replay.get() : onDeepStack(replay);
    }

    private GrammarState parse(String gbnf) {
        return GrammarState.parse(vocabulary, gbnf)
                .orElseThrow(() -> SegueException.internal("llama.cpp rejects the grammar for this format.", null));
    }

    private static <T> T onDeepStack(Supplier<T> work) {
        Thread.Builder threads = Thread.ofPlatform()
                .name("grammar")
                .stackSize(Engine.STACK_BYTES)
                .daemon();
        try {
            return CompletableFuture.supplyAsync(work, threads::start).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        if (grammar != null) {
            grammar.close();
        }
    }
}
