package dev.segue.text.prompt;

import dev.segue.proto.SegueException;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkStart;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The instructions that deploy.yaml gives a thinker, as the cells that prompts begin with. These alone are shared
 * between keys, and only with a prompt that has all of one, so that nobody can guess them a token at a time.
 */
public final class Openings {
    private final List<List<Cell>> all = new ArrayList<>();

    public Openings(Prompter prompter, List<String> instructions) {
        for (String text : instructions) {
            // A template may write tools into the same message, after the instructions.
            greeting(prompter, text)
                    .ifPresent(own -> greeting(prompter, text + "\n\nMore.")
                            .ifPresent(longer ->
                                    all.add(own.cells().subList(0, Cell.commonPrefix(own.cells(), longer.cells())))));
        }
    }

    /** Empty if the model has no template, or too small a context. Requests will be told so. */
    public static Optional<Prompt> greeting(Prompter prompter, String instructions) {
        ThinkStart.Builder start = ThinkStart.newBuilder();
        if (!instructions.isEmpty()) {
            start.getConversationBuilder()
                    .addMessagesBuilder()
                    .setRole(Role.ROLE_SYSTEM)
                    .addPartsBuilder()
                    .setText(instructions);
        }
        start.getConversationBuilder().addMessagesBuilder().addPartsBuilder().setText("Hi");
        try {
            return Optional.of(prompter.draft(start.build()).whole());
        } catch (SegueException _) {
            return Optional.empty();
        }
    }

    /** The prompt as it may be cached for that key. */
    public Prompt scoped(Prompt prompt, String scope) {
        return prompt.within(
                scope,
                all.stream()
                        .filter(opening -> Cell.commonPrefix(opening, prompt.cells()) == opening.size())
                        .mapToInt(List::size)
                        .max()
                        .orElse(0));
    }
}
