package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.time.NanoClock;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.ClearAudio;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.Item;
import dev.segue.v1.ItemHeard;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.Recording;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.Role;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.SpeechMark;
import dev.segue.v1.StartReply;
import dev.segue.v1.Transcript;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins the parts of a session: it gives each command to its part, and after anything has happened lets each part take
 * its next step. For the session's thread.
 */
final class Dialogue implements Microphone.Listener {
    private static final int MAX_METADATA_BYTES = 16 << 10;

    private final SessionRequests requests;
    private final Events events;
    private final Allotment.Lease memory;
    private final NanoClock clock;

    private final History history;
    private final Pictures pictures;
    private final Budget budget;
    private final SessionContext context;
    private final WarmUps warmUps;
    private final Replies replies;
    private final Items items;
    private final Transcriptions transcriptions;
    private final Screener screener;
    private final Microphone microphone;
    private Settings settings;
    private @Nullable SegueException ending;

    Dialogue(SessionRequests requests, Events events, SessionLimits limits, Allotment.Lease memory, NanoClock clock) {
        this.requests = requests;
        this.events = events;
        this.memory = memory;
        this.clock = clock;
        settings = Settings.defaults(requests.pipeline());
        history = new History(events);
        pictures = new Pictures(history, clock);
        budget = new Budget(history, limits);
        context = new SessionContext(history, pictures, budget, events);
        warmUps = new WarmUps(requests, context, clock);
        replies = new Replies(requests, context, warmUps, history, events, clock);
        items = new Items(history, replies, requests, events);
        transcriptions = new Transcriptions(requests);
        screener = new Screener(requests, history);
        microphone = new Microphone(settings, this);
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

    /** Takes every step that has become possible, in the order of a turn. */
    void advance() {
        warmUps.advance();
        for (var result = transcriptions.poll(); result.isPresent(); result = transcriptions.poll()) {
            screen(result.get());
        }
        screener.advance();
        replies.relay();
        if (!transcriptions.isBusy() && !screener.isBusy()) {
            replies.startIfWanted();
        }
        // What was made ahead is kept while its turn's words are with the filters.
        if (!screener.isBusy()) {
            replies.workAhead(transcriptions
                    .guessed()
                    .filter(_ -> settings.repliesUnasked() && !isBusy())
                    .map(words -> context.reply(settings, words))
                    .orElse(null));
        }
        memory.hold(microphone.bytes() + transcriptions.bytes() + history.bytes());
    }

    /** Warm-ups start only here, so that a question and the request for its reply, sent together, cause none. */
    void tick() {
        if (settings.replies() && !isBusy() && !transcriptions.isPaused()) {
            warmUps.startIfStale(settings);
            warmUps.advance();
        }
    }

    /** Whether something that the client is owed is still to come. */
    boolean isBusy() {
        return replies.isBusy() || transcriptions.isBusy() || screener.isBusy();
    }

    boolean hasRoom() {
        return events.hasRoomForCommands() && transcriptions.hasRoom() && screener.hasRoom();
    }

    void endInput() {
        microphone.stopTurn();
    }

    /** From now on audio is ignored and replies are refused, so that the work under way is the last. */
    void takeNoMoreTurns(SegueException why) {
        ending = why;
        microphone.clear();
    }

    void close() {
        replies.close();
        warmUps.close();
        transcriptions.close();
        screener.close();
        memory.close();
    }

    @Override
    public void started(SpeechMark mark) {
        events.add(Events.event().setSpeechStarted(mark));
        if (settings.detection().getInterruptReply()) {
            replies.interrupt();
        }
    }

    @Override
    public void paused(Recording soFar) {
        if (transcribes()) {
            transcriptions.pause(settings.transcription(soFar));
        }
        warmUps.yieldFrameTo(context.reply(settings, ""));
    }

    @Override
    public void resumed() {
        transcriptions.resume();
    }

    @Override
    public void stopped(SpeechMark mark, Recording turn, Duration quiet) {
        events.add(Events.event().setSpeechStopped(mark));
        addTurn(mark.getItemId(), turn);
        if (settings.repliesUnasked()) {
            long nowNanos = clock.nanos();
            replies.turnEnded(
                    new Wish(settings, Map.of(), false, new Timeline(nowNanos - quiet.toNanos(), nowNanos)),
                    !transcribes());
        }
    }

    private void configure(SessionSettings update) {
        settings = settings.with(update, requests);
        microphone.configure(settings);
        events.add(Events.event().setSessionId(requests.sessionId()).setConfigured(settings.all()));
    }

    private void listen(ByteString pcm) {
        if (ending == null) {
            memory.grow(pcm.size());
            microphone.append(pcm);
        }
    }

    private void commit() {
        refuseIfEnding();
        Microphone.Committed committed = microphone.commit();
        addTurn(committed.itemId(), committed.turn());
    }

    private void clear() {
        microphone.clear();
        events.add(Events.event().setCleared(ClearAudio.getDefaultInstance()));
    }

    private void addTurn(String itemId, Recording turn) {
        Part part = (transcribes()
                        ? Part.newBuilder().setText("")
                        : Part.newBuilder().setRecording(turn))
                .build();
        Entry entry = history.add(
                Item.newBuilder()
                        .setId(itemId)
                        .setMessage(Message.newBuilder().setRole(Role.ROLE_USER).addParts(part))
                        .setStatus(ItemStatus.ITEM_STATUS_COMPLETED)
                        .addSpokenParts(0)
                        .build(),
                null);
        events.add(Events.event().setCommitted(history.placed(entry)));
        if (transcribes()) {
            transcriptions.addTurn(entry, settings.transcription(turn));
        }
        trim();
    }

    private void add(PlacedItem placed, String eventId) {
        Item item = items.checked(placed.getItem());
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
        for (int part : transcribes() ? item.getSpokenPartsList() : List.<Integer>of()) {
            transcriptions.add(
                    entry,
                    part,
                    settings.transcription(item.getMessage().getParts(part).getRecording()));
            entry.setText(part, "");
        }
        pictures.added(entry);
        trim();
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
        if (start.getSerializedSize() - start.getSettings().getSerializedSize() > MAX_METADATA_BYTES) {
            throw SegueException.invalid(
                    "metadata", "A reply's metadata has at most " + MAX_METADATA_BYTES + " bytes.");
        }
        long nowNanos = clock.nanos();
        replies.ask(new Wish(once, start.getMetadataMap(), true, new Timeline(nowNanos, nowNanos)));
    }

    private void screen(Transcriptions.Result result) {
        screener.spoken(result.entry(), result.part(), result.text(), new Screener.Outcome() {
            @Override
            public void passed(Message message) {
                heard(result.reworded(message.getParts(result.part()).getText()));
            }

            @Override
            public void failed(Failure why) {
                heard(result.failed(why));
            }
        });
    }

    private void heard(Transcriptions.Result result) {
        result.entry().setText(result.part(), result.text());
        End end = result.end();
        ItemHeard.Builder heard =
                ItemHeard.newBuilder().setItemId(result.entry().id()).setPartIndex(result.part());
        if (end.hasFailure()) {
            heard.setFailure(end.getFailure());
        } else {
            heard.setTranscript(
                    end.getTranscriptsCount() == 0 ? Transcript.getDefaultInstance() : end.getTranscripts(0));
        }
        int stageId = end.getStageTimesCount() == 0 ? 0 : end.getStageTimes(0).getStageId();
        events.add(Events.event().setStageId(stageId).setHeard(heard));
        replies.heard(result);
    }

    /** Without a transcriber, a thinker that takes recordings gets them as they are. */
    private boolean transcribes() {
        return requests.pipeline().stage(StageRole.TRANSCRIBER).isPresent()
                || !requests.pipeline().thinkerHears();
    }

    private void refuseIfEnding() {
        if (ending != null) {
            throw ending;
        }
    }
}
