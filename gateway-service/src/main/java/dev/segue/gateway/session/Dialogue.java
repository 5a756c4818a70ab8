package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.ClearAudio;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.Failure;
import dev.segue.v1.Item;
import dev.segue.v1.ItemHeard;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.Role;
import dev.segue.v1.SessionRecord;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.StartReply;
import dev.segue.v1.Transcript;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins the parts of a session. It gives each command to its part, and then does what has become due. For the session's thread. */
final class Dialogue implements Microphone.Listener {
    private static final int MAX_METADATA_BYTES = 16 << 10;

    /** A client that adds a question asks for its reply in its next message, which is a round trip later at most. */
    private static final Duration TIME_TO_ASK = Duration.ofSeconds(2);

    private final SessionRequests requests;
    private final Events events;
    private final Allotment.Lease memory;
    private final Alarms alarms;
    private final Minutes minutes;
    private final History history;
    private final Pictures pictures;
    private final Budget budget;
    private final SessionContext context;
    private final Anticipation anticipation;
    private final Replies replies;
    private final Items items;
    private final Screener screener;
    private final Transcriptions transcriptions;
    private final Microphone microphone;
    private Settings settings;
    private boolean greeted;
    private boolean mayBeAsked;
    private @Nullable SegueException ending;

    Dialogue(SessionRequests requests, Events events, SessionLimits limits, Allotment.Lease memory, Alarms alarms) {
        this.requests = requests;
        this.events = events;
        this.memory = memory;
        this.alarms = alarms;
        settings = Settings.defaults(requests.pipeline());
        minutes = new Minutes(requests.pipeline().plan().gateway().sessionWebhook() != null, alarms::nanos);
        history = new History(events, minutes);
        pictures = new Pictures(history, alarms::nanos);
        budget = new Budget(history, limits);
        context = new SessionContext(history, pictures, budget, events);
        anticipation = new Anticipation(requests, context, alarms, this::opening);
        microphone = new Microphone(settings, requests, events, alarms, this);
        replies = new Replies(requests, context, anticipation, history, microphone, events, alarms, minutes);
        items = new Items(history, replies, requests, events);
        screener = new Screener(requests, history);
        transcriptions = new Transcriptions(requests, screener, events, alarms, result -> {
            microphone.heard(result.transcript());
            replies.heard(result);
        });
        events.add(Events.event().setSessionId(requests.sessionId()).setOpened(settings.all()));
    }

    void obey(ConverseRequest command) {
        try {
            switch (command.getCommandCase()) {
                case CONFIGURE -> configure(command.getConfigure());
                case AUDIO -> listen(command.getAudio());
                case COMMIT -> commit();
                case CLEAR -> clear();
                case ADD_ITEM -> add(command.getAddItem(), command.getEventId());
                case RESPOND -> respond(command.getRespond());
                case CANCEL -> replies.cancel(command.getCancel().getRequestId());
                case TRUNCATE -> items.truncate(command.getTruncate());
                case RETRIEVE -> items.retrieve(command.getRetrieve());
                case DELETE -> items.delete(command.getDelete());
                case COMMAND_NOT_SET -> throw SegueException.invalid("command", "The message holds no command.");
            }
        } catch (Refused e) {
            events.refuse(command.getEventId(), e.why(), e.reason());
        } catch (SegueException e) {
            events.refuse(command.getEventId(), e, RefusalReason.REFUSAL_REASON_UNSPECIFIED);
        }
    }

    /** What follows from any event: the floor learns of the replies, and the replies of the floor. */
    void react() {
        tellFloor();
        microphone.proceed();
        replies.relay();
        // What was made ahead is kept while its turn's words are on their way.
        if (!isHearing()) {
            replies.startWanted();
            tellFloor();
            anticipation.expect(
                    microphone
                            .expected()
                            .filter(_ -> settings.repliesUnasked() && !replies.isBusy())
                            .map(words -> context.reply(settings, words))
                            .orElse(null),
                    !microphone.isHeardOut());
        }
        anticipation.refresh(List.of(settings, history.version(), microphone.opening(), mayPrefill()));
        memory.hold(microphone.bytes() + transcriptions.bytes() + history.bytes() + replies.bytes() + minutes.bytes());
    }

    /** Whether something that the client is owed is still to come. */
    boolean isBusy() {
        return replies.isBusy() || replies.isBusyAside() || isHearing();
    }

    /** Whether nobody is speaking, and no question or tool call is waiting for its answer. */
    boolean isBetweenTurns() {
        List<Entry> entries = history.entries();
        boolean awaitsTool = !entries.isEmpty() && entries.getLast().message().getToolCallsCount() > 0;
        return !isBusy() && !microphone.isInTurn() && !history.unplayed().isPositive() && !mayBeAsked && !awaitsTool;
    }

    /** Any other command waits for the audio before it, so that the two take effect in the order in which they were sent. */
    boolean hasRoomFor(boolean audio) {
        return events.hasRoomForCommands()
                && transcriptions.hasRoom()
                && screener.hasRoom()
                && (audio ? microphone.hasRoom() : microphone.hasCaughtUp() && !replies.isStopping());
    }

    void endInput() {
        microphone.hangUp();
    }

    /** From now on audio is ignored and replies are refused, so that the work under way is the last. */
    void takeNoMoreTurns(SegueException why) {
        ending = why;
        microphone.clear();
    }

    /** Returns the session's record, if one is wanted. A client that {@code hungUp} does not hear what it had yet to play. */
    Optional<SessionRecord.Builder> close(boolean hungUp) {
        replies.close();
        anticipation.close();
        microphone.close();
        transcriptions.close();
        screener.close();
        memory.close();
        if (hungUp) {
            history.cutByClock().run();
        }
        return minutes.close(history.entries());
    }

    @Override
    public void started() {
        if (settings.detection().getInterruptReply()) {
            replies.interrupt();
        }
    }

    @Override
    public void paused() {
        anticipation.yieldFrameTo(context.reply(settings, ""));
    }

    @Override
    public void detected(Duration quiet) {
        wishReply(quiet, !requests.transcribes());
    }

    @Override
    public void ended(Utterance turn, Part part) {
        Entry entry = addTurn(turn.itemId(), part);
        turn.dictation().ifPresent(dictation -> transcriptions.addTurn(entry, dictation, turn.captioned()));
    }

    @Override
    public void silent(String itemId) {
        addTurn(itemId, Part.newBuilder().setText("").build()).markSilence();
        events.add(Events.event()
                .setHeard(ItemHeard.newBuilder().setItemId(itemId).setTranscript(Transcript.getDefaultInstance())));
        wishReply(Duration.ZERO, true);
    }

    @Override
    public boolean maySkim() {
        Pipeline pipeline = requests.pipeline();
        return settings.repliesUnasked()
                && pipeline.hasTimeToSpare()
                && pipeline.described(StageRole.TRANSCRIBER).getAbilities().getTakesDrafts();
    }

    @Override
    public boolean isReady() {
        return transcriptions.hasRoom() && !replies.isStopping();
    }

    private void tellFloor() {
        Duration unplayed = history.unplayed();
        if (unplayed.isPositive()) {
            alarms.set(this, unplayed, this::tellFloor);
        }
        microphone.replying(replies.isBusy() || unplayed.isPositive());
    }

    private boolean isHearing() {
        return transcriptions.isBusy() || screener.isBusy();
    }

    private boolean mayPrefill() {
        return settings.replies()
                && ending == null
                && !isBusy()
                && !microphone.isPaused()
                && microphone.expected().isEmpty();
    }

    private Optional<SessionContext.Question> opening() {
        return mayPrefill() ? context.warmUp(settings, microphone.opening()) : Optional.empty();
    }

    private void configure(SessionSettings update) {
        settings = settings.with(update, requests);
        microphone.configure(settings);
        events.add(Events.event().setSessionId(requests.sessionId()).setConfigured(settings.all()));
        if (update.hasGreeting()) {
            greet();
        }
    }

    private void greet() {
        if (!greeted && ending == null && settings.greets()) {
            greeted = true;
            replies.greet(Wish.of(Wish.Kind.GREETING, settings, timeline(Duration.ZERO)));
        }
    }

    private void listen(ByteString audio) {
        if (ending == null) {
            microphone.append(audio, memory);
            greet();
        }
    }

    private void commit() {
        refuseIfEnding();
        microphone.commit();
        expectToBeAsked();
    }

    private void clear() {
        microphone.clear();
        events.add(Events.event().setCleared(ClearAudio.getDefaultInstance()));
    }

    private Entry addTurn(String itemId, Part part) {
        Entry entry = history.add(
                Item.newBuilder()
                        .setId(itemId)
                        .setMessage(Message.newBuilder().setRole(Role.ROLE_USER).addParts(part))
                        .setStatus(ItemStatus.ITEM_STATUS_COMPLETED)
                        .addSpokenParts(0)
                        .build(),
                null);
        events.add(Events.event().setCommitted(history.placed(entry)));
        trim();
        return entry;
    }

    private void wishReply(Duration waited, boolean knownToHaveWords) {
        if (settings.repliesUnasked()) {
            replies.turnEnded(Wish.of(Wish.Kind.UNASKED, settings, timeline(waited)), knownToHaveWords);
        }
    }

    private void add(PlacedItem placed, String eventId) {
        Item item = items.checked(placed, settings.input());
        if (item.getSpokenPartsCount() > 0) {
            refuseIfEnding();
        }
        budget.check(item.getMessage());
        memory.grow(item.getSerializedSize());
        screener.typed(item.getMessage(), new Screener.Outcome() {
            @Override
            public void passed(Message message) {
                place(item.toBuilder().setMessage(message).build(), placed);
            }

            @Override
            public void failed(Failure why) {
                events.refuse(eventId, new SegueException(why), RefusalReason.REFUSAL_REASON_UNSPECIFIED);
            }
        });
    }

    private void place(Item item, PlacedItem placed) {
        Entry entry = history.add(item, placed.hasPreviousItemId() ? placed.getPreviousItemId() : null);
        events.add(Events.event().setItemAdded(history.placed(entry)));
        for (int part : requests.transcribes() ? item.getSpokenPartsList() : List.<Integer>of()) {
            entry.setText(part, "");
            transcriptions.addRecording(
                    entry,
                    part,
                    settings.transcription(item.getMessage().getParts(part).getRecording()));
        }
        pictures.added(entry);
        if (!entry.isImageAlone()) {
            expectToBeAsked();
        }
        trim();
    }

    private void expectToBeAsked() {
        mayBeAsked = true;
        alarms.set(TIME_TO_ASK, TIME_TO_ASK, () -> mayBeAsked = false);
    }

    /** A reply's end trims too, and until then its items must stay. */
    private void trim() {
        if (!replies.isRunning()) {
            budget.trimIfOverrun();
        }
    }

    private void respond(StartReply start) {
        refuseIfEnding();
        Settings once = settings.with(start.getSettings(), requests);
        if (!once.replies()) {
            throw SegueException.invalid("mode", "A transcription session gives no replies.");
        }
        if (start.hasSay() && once.speaks()) {
            requests.check(once.say(start.getSay()));
        }
        if (start.toBuilder().clearSettings().clearInput().clearSay().build().getSerializedSize()
                > MAX_METADATA_BYTES) {
            throw SegueException.invalid(
                    "metadata", "A reply's metadata has at most " + MAX_METADATA_BYTES + " bytes.");
        }
        Wish wish = new Wish(
                start.getOutOfBand() ? Wish.Kind.OUT_OF_BAND : Wish.Kind.ASKED,
                once,
                start.getMetadataMap(),
                start.hasInput() ? Optional.of(items.input(start.getInput(), settings.input())) : Optional.empty(),
                Optional.of(start.getSay()).filter(_ -> start.hasSay()),
                timeline(Duration.ZERO));
        memory.grow(wish.bytes());
        replies.ask(wish);
        mayBeAsked = false;
        if (!start.getOutOfBand()) {
            greet();
        }
    }

    private Timeline timeline(Duration waited) {
        long nowNanos = alarms.nanos();
        return new Timeline(nowNanos - waited.toNanos(), nowNanos);
    }

    private void refuseIfEnding() {
        if (ending != null) {
            throw ending;
        }
    }
}
