package dev.segue.gateway.turn;

import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FilterStep;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of a filter before the thinker: it sees the question once, and may change it or answer it. */
final class Screening implements Consultation.Work {
    private final Inquiry question;
    private final FilterStep step;
    private @Nullable FilterResponse verdict;

    /** Only a question that is to be answered can be added to, or answered by a filter. */
    Screening(Inquiry question, boolean isToBeAnswered) {
        this.question = question;
        this.step = isToBeAnswered ? FilterStep.FILTER_STEP_QUESTION : FilterStep.FILTER_STEP_HISTORY;
    }

    @Override
    public Optional<FilterRequest.Builder> next() {
        return verdict == null ? Optional.of(FilterRequest.newBuilder().setStep(step)) : Optional.empty();
    }

    @Override
    public void answered(FilterRequest asked, FilterResponse answer) {
        answer.getRewritesList().forEach(question::rewrite);
        if (step == FilterStep.FILTER_STEP_QUESTION) {
            question.add(answer.getAdditionsList());
        }
        verdict = answer;
    }

    /** The filter's answer, if it has taken the thinker's place. */
    Optional<FilterResponse> reply() {
        return Optional.ofNullable(verdict)
                .filter(given -> step == FilterStep.FILTER_STEP_QUESTION && (given.hasAnswer() || given.getEnd()));
    }
}
