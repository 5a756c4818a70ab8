package dev.segue.text.reply;

import dev.segue.llama.GrammarState;
import dev.segue.llama.Logits;
import dev.segue.llama.Vocabulary;
import dev.segue.proto.SegueException;
import dev.segue.text.format.ReplyParser;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.prompt.Reasoning;
import dev.segue.v1.FinishReason;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reply as it is written. What each token adds depends on the tokens alone, so replaying those that a lost replica
 * had sent restores everything, the text that it held back included. For one thread at a time.
 */
public final class ReplyWriter {
    /**
     * What is known only once the prompt is whole.
     *
     * @param cap the most tokens in the reply
     * @param inReasoning whether the prompt ends between the marks of {@code reasoning}
     */
    public record Outset(int cap, Reasoning reasoning, boolean inReasoning) {}

    private final Vocabulary vocabulary;
    private final int cap;
    private final TokenChoice choice;
    private final Utf8Stream characters = new Utf8Stream();
    private final ReasoningFilter reasoning;
    private final ReplyParser parser;
    private final StopStrings stops;
    private int length;
    private @Nullable FinishReason finishReason;

    public ReplyWriter(
            ThinkStart start,
            Outset outset,
            Vocabulary vocabulary,
            ReplyParser parser,
            @Nullable GrammarState grammar) {
        this.vocabulary = vocabulary;
        this.cap = outset.cap();
        this.choice = new TokenChoice(start.getSampling(), vocabulary, grammar);
        // A grammar that demands JSON leaves no room to reason, whatever the prompt has opened.
        boolean inReasoning = outset.inReasoning() && ReplyShape.opensFreely(start.getFormat());
        this.reasoning = ReasoningFilter.forTokens(outset.reasoning(), !start.hasPrompt(), inReasoning);
        this.parser = parser;
        this.stops = new StopStrings(start.getSampling().getStopList());
    }

    /** Chooses the next token, changing {@code logits}. The step that ends the reply also has what was held back. */
    public ThinkStep write(Logits logits) {
        return add(choice.next(logits));
    }

    /** Takes a token that has been sent already. */
    public void replay(int token) {
        if (finishReason != null || token < 0 || token >= vocabulary.size() || !choice.replay(token)) {
            throw SegueException.invalid(
                    "resume_token_ids", "Token %d cannot be number %d of this reply.".formatted(token, length + 1));
        }
        add(token);
    }

    /** In tokens, the one that ended it included. */
    public int length() {
        return length;
    }

    /** Empty while the reply goes on. */
    public Optional<FinishReason> finishReason() {
        return Optional.ofNullable(finishReason);
    }

    private ThinkStep add(int token) {
        length++;
        boolean ending = vocabulary.isEnding(token);
        boolean silent = vocabulary.isSilent(token) && !reasoning.awaits(vocabulary.spelling(token));
        String output = ending || silent ? "" : characters.accept(vocabulary.bytes(token));
        ThinkStep.Builder step = ThinkStep.newBuilder().addTokenIds(token);
        append(step, parser.accept(reasoning.accept(output)));
        if (ending || length == cap) {
            append(step, parser.accept(reasoning.finish()));
            append(step, parser.finish());
            step.setText(step.getText() + stops.flush());
        }
        if (stops.matched()) {
            finishReason = FinishReason.FINISH_REASON_STOP;
        } else if (ending) {
            finishReason =
                    parser.calledTool() ? FinishReason.FINISH_REASON_TOOL_CALLS : FinishReason.FINISH_REASON_STOP;
        } else if (length == cap) {
            finishReason = FinishReason.FINISH_REASON_LENGTH;
        }
        return step.build();
    }

    private void append(ThinkStep.Builder step, ReplyParser.Piece piece) {
        step.setText(step.getText() + stops.accept(piece.text()));
        if (!stops.matched() && !piece.toolCalls().isEmpty()) {
            step.setText(step.getText() + stops.flush()).addAllToolCalls(piece.toolCalls());
        }
    }
}
