package dev.segue.text.prompt;

import dev.segue.llama.Vocabulary;
import dev.segue.proto.SegueException;
import dev.segue.v1.ImageView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.TreeSet;

/** Collects markup and views into a prompt. Past the limit it only counts, so that the refusal has the number. */
final class Cells {
    private final Vocabulary vocabulary;
    private final Markup markup;
    private final Reasoning reasoning;
    private final int maxTokens;
    private final StringBuilder text = new StringBuilder();
    private final List<Cell> cells = new ArrayList<>();
    private final Map<String, ImageView> views = new HashMap<>();
    private final List<Integer> messageEnds = new ArrayList<>();
    private int mediaEnd;
    private int position;
    private long count;

    Cells(Vocabulary vocabulary, Markup markup, Reasoning reasoning, int maxTokens) {
        this.vocabulary = vocabulary;
        this.markup = markup;
        this.reasoning = reasoning;
        this.maxTokens = maxTokens;
    }

    void addMarkup(String more) {
        text.append(more);
    }

    void addView(ImageView view) {
        flush(text.append(view.getBefore()).toString());
        view.getBeforeIdsList().forEach(this::addToken);
        ImageView earlier = views.put(view.getKey(), view);
        if (earlier != null
                && (earlier.getTokens() != view.getTokens()
                        || !earlier.getPositions().equals(view.getPositions()))) {
            throw SegueException.invalid("fill", "Two views of different shapes have the same key.");
        }
        begin(OptionalInt.empty());
        for (int row = 0; row < view.getTokens(); row++) {
            add(new Cell(view.getKey(), row, position + ViewRows.offset(view, row)));
        }
        position += ViewRows.span(view);
        view.getAfterIdsList().forEach(this::addToken);
        mediaEnd = cells.size();
        text.append(view.getAfter());
    }

    /** {@code lastMayGrow} says that a later prompt is likely to have more in the last message. */
    Prompt whole(boolean lastMayGrow) {
        boolean opensReasoning = text.toString().stripTrailing().endsWith(reasoning.open());
        flush(text.toString());
        return prompt(opensReasoning, lastMayGrow, "");
    }

    /** Leaves out white space at the end, which may yet join the token after it. */
    Prompt leadingPart() {
        flush(text.toString().stripTrailing());
        return prompt(false, false, "at least ");
    }

    private Prompt prompt(boolean opensReasoning, boolean lastMayGrow, String qualifier) {
        if (count > maxTokens) {
            throw SegueException.invalid(
                    "context_tokens",
                    "The prompt has %s%d tokens, and the thinker's context holds %d. Shorten it, or raise context_tokens."
                            .formatted(qualifier, count, maxTokens));
        }
        return new Prompt(cells, views, forks(lastMayGrow), position, opensReasoning);
    }

    /**
     * Other conversations share the first message. This one's next turn shares all the messages, but often not the
     * opening of the reply, which templates write differently once it is history.
     */
    private List<Integer> forks(boolean lastMayGrow) {
        NavigableSet<Integer> forks = new TreeSet<>();
        messageEnds.stream().limit(1).forEach(forks::add);
        messageEnds.reversed().stream().limit(lastMayGrow ? 2 : 1).forEach(forks::add);
        if (lastMayGrow && mediaEnd > 0) {
            forks.add(mediaEnd);
        }
        return List.copyOf(forks);
    }

    private void flush(String pending) {
        markup.tokenize(pending, this::addToken);
        text.setLength(0);
    }

    private void addToken(int id) {
        begin(OptionalInt.of(id));
        add(Cell.token(id, position++));
        if (vocabulary.isEnding(id) && count > 1 && count <= maxTokens) {
            messageEnds.add(cells.size());
        }
    }

    /** Puts the opening token first, if the model needs one and the prompt does not begin with it. */
    private void begin(OptionalInt first) {
        if (count == 0 && vocabulary.needsBos() && vocabulary.bos().isPresent() && !first.equals(vocabulary.bos())) {
            add(Cell.token(vocabulary.bos().getAsInt(), position++));
        }
    }

    private void add(Cell cell) {
        if (++count <= maxTokens) {
            cells.add(cell);
        }
    }
}
