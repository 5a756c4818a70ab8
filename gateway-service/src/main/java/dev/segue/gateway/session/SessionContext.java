package dev.segue.gateway.session;

import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.Role;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the model is to know of a session: makes requests from the history, and learns from how they end. */
final class SessionContext {
    /** A request, and the images in it that the stages have not seen. */
    record Question(GenerateRequest request, Pictures.Unseen unseen) {}

    private final History history;
    private final Pictures pictures;
    private final Budget budget;
    private final Events events;

    SessionContext(History history, Pictures pictures, Budget budget, Events events) {
        this.history = history;
        this.pictures = pictures;
        this.budget = budget;
        this.events = events;
    }

    /** Asks for a reply to the history and then {@code unconfirmed}, the words of a turn that may not be over. */
    Question reply(Settings settings, String unconfirmed) {
        Optional<Entry> frame = pictures.readyFrame();
        return new Question(settings.reply(conversation(settings, frame, unconfirmed)), pictures.unseenWith(frame));
    }

    Question reply(Wish wish) {
        Settings settings = wish.settings();
        if (wish.say().isPresent()) {
            return new Question(settings.say(wish.say().orElseThrow()), new Pictures.Unseen(Map.of()));
        }
        return wish.input()
                .map(entries -> HistoryWriter.of(
                        settings.all().getInstructions(),
                        entries.stream().map(Entry::prompt).toList(),
                        null))
                .map(conversation -> new Question(settings.reply(conversation), new Pictures.Unseen(Map.of())))
                .orElseGet(() -> reply(settings, ""));
    }

    /** Asks for all that the next reply will begin with, if there is anything. The open turn begins with {@code settled}. */
    Optional<Question> warmUp(Settings settings, String settled) {
        Optional<Entry> frame = pictures.frame();
        Conversation conversation = conversation(settings, frame, settled);
        return HistoryWriter.isEmpty(conversation) && settings.all().getTools().getToolsCount() == 0
                ? Optional.empty()
                : Optional.of(new Question(
                        settings.warmUp(HistoryWriter.awaitingUser(conversation)), pictures.unseenWith(frame)));
    }

    /** The id of the item after which a reply that starts now belongs. A frame may be gone by its first word. */
    @Nullable
    String lastItemId() {
        return lasting().reduce((_, later) -> later).map(Entry::id).orElse(null);
    }

    /** As {@link #lastItemId}, for a greeting, which comes before whatever the user has asked meanwhile. */
    String lastAnsweredItemId() {
        return lasting()
                .filter(entry -> entry.role() != Role.ROLE_USER)
                .reduce((_, later) -> later)
                .map(Entry::id)
                .orElse("");
    }

    void replyEnded(Question question, End end) {
        pictures.learn(question.unseen(), end);
        dropOverlong(question, end);
        budget.learn(question.request(), end.getUsage());
        budget.trimIfSpent();
        budget.trimIfOverrun();
    }

    /** Nothing else would tell the client why a damaged photo or an over-long item has left the history. */
    void warmUpEnded(Question question, End end) {
        if (pictures.learn(question.unseen(), end) || dropOverlong(question, end)) {
            events.refuse("", new SegueException(end.getFailure()), RefusalReason.REFUSAL_REASON_UNSPECIFIED);
        }
        budget.learn(question.request(), end.getUsage());
    }

    private boolean dropOverlong(Question question, End end) {
        return end.getFailure().getCode() == FailureCode.FAILURE_CODE_INVALID_REQUEST
                && Set.of("context_tokens", "max_text_bytes")
                        .contains(end.getFailure().getParam())
                && budget.dropOverlong(question.request());
    }

    private Conversation conversation(Settings settings, Optional<Entry> frame, String unconfirmed) {
        List<Message> items = Stream.concat(
                        lasting().filter(entry -> !isBrokenCall(entry)).map(Entry::prompt),
                        Stream.of(HistoryWriter.text(Role.ROLE_USER, unconfirmed)))
                .toList();
        return HistoryWriter.of(
                settings.all().getInstructions(),
                items,
                frame.map(entry -> entry.message().getParts(0)).orElse(null));
    }

    private Stream<Entry> lasting() {
        Entry frame = pictures.frame().orElse(null);
        return history.entries().stream().filter(entry -> !entry.equals(frame));
    }

    private static boolean isBrokenCall(Entry entry) {
        return entry.message().getToolCallsCount() > 0 && entry.item().getStatus() != ItemStatus.ITEM_STATUS_COMPLETED;
    }
}
