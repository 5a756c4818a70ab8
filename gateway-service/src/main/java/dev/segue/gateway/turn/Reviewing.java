package dev.segue.gateway.turn;

import dev.segue.phrasing.Diction;
import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FilterStep;
import dev.segue.v1.ToolCall;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The part of a filter after the thinker: it sees each piece of the reply before the next filter or the caller does. */
final class Reviewing implements Consultation.Work {
    private final Feed<Piece> in;
    private final Consumer<Piece> out;
    private final Scope scope;
    private final Supplier<Diction> diction;
    private final Runnable onEnded;
    private int taken;
    private boolean over;

    /** {@code onEnded} runs if the filter ends the reply. */
    Reviewing(Feed<Piece> in, Consumer<Piece> out, Scope scope, Supplier<Diction> diction, Runnable onEnded) {
        this.in = in;
        this.out = out;
        this.scope = scope;
        this.diction = diction;
        this.onEnded = onEnded;
    }

    @Override
    public Optional<FilterRequest.Builder> next() {
        if (over) {
            return Optional.empty();
        }
        FilterRequest.Builder message = FilterRequest.newBuilder();
        return Optional.of(
                switch (in.await(taken, scope).orElse(null)) {
                    case Piece.Passage passage ->
                        message.setStep(FilterStep.FILTER_STEP_PHRASE).setPhrase(passage.text());
                    case Piece.Invocation(ToolCall call) ->
                        message.setStep(FilterStep.FILTER_STEP_TOOL_CALL).setToolCall(call);
                    case null -> message.setStep(FilterStep.FILTER_STEP_END);
                });
    }

    @Override
    public void answered(FilterRequest asked, FilterResponse answer) {
        boolean last = asked.getStep() == FilterStep.FILTER_STEP_END;
        if (answer.hasPhrase()
                && (last || answer.getEnd() || !answer.getPhrase().equals(asked.getPhrase()))) {
            if (!answer.getPhrase().isEmpty()) {
                out.accept(Piece.Passage.of(answer.getPhrase(), diction.get()));
            }
        } else if (!last && !answer.getEnd()) {
            out.accept(
                    answer.hasArguments()
                            ? new Piece.Invocation(asked.getToolCall().toBuilder()
                                    .setArguments(answer.getArguments())
                                    .build())
                            : in.get(taken));
        }
        taken++;
        over = last || answer.getEnd();
        if (answer.getEnd()) {
            onEnded.run();
        }
    }
}
