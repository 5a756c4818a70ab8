package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import dev.segue.gateway.floor.Cue;
import dev.segue.gateway.floor.Floor;
import dev.segue.gateway.floor.Move;
import dev.segue.gateway.sound.OwnVoice;
import dev.segue.gateway.sound.Reel;
import dev.segue.gateway.sound.SpeechFinder;
import dev.segue.gateway.turn.Transcripts;
import dev.segue.media.Pcm16;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.IdleTimeout;
import dev.segue.v1.Part;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.SpeechMark;
import dev.segue.v1.Transcript;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session's audio on its way to turns. It gives the {@link Floor} its cues, and makes the floor's moves. */
final class Microphone {
    interface Listener {
        /** The speaker has taken the floor. */
        void started();

        void paused();

        /** The turn is over, and is to enter the history as {@code part}. */
        void ended(Utterance turn, Part part);

        /** Comes before {@link #ended}, if it is the gateway that ends the turn. The last spoken sample lies {@code quiet} before the latest. */
        void detected(Duration quiet);

        void silent(String itemId);

        /** Whether a skim could bring a reply sooner, and would be in nobody's way. */
        boolean maySkim();

        /** If not, the audio waits until {@link #proceed}. */
        boolean isReady();
    }

    /** What is kept while nobody speaks: more than the longest prefix padding. */
    private static final long IDLE_SAMPLES = 12L * Reel.RATE_HZ;

    private static final long MAX_SAMPLES = Floor.MAX_TURN.toSeconds() * Reel.RATE_HZ;

    /** More audio is taken while no more than this waits to be heard. */
    private static final long MAX_BEHIND_SAMPLES = 2L * Reel.RATE_HZ;

    /** Audio that is further ahead than this comes from a file, and its next pause is here already. */
    private static final long MAX_SKIM_BEHIND_SAMPLES = Reel.RATE_HZ / 4;

    /** What the model of turns' ends takes. */
    private static final long JUDGED_SAMPLES = 8L * Reel.RATE_HZ;

    private static final Duration LULL = Duration.ofMillis(500);

    private final SessionRequests requests;
    private final Events events;
    private final Alarms alarms;
    private final Listener listener;
    private final Reel reel = new Reel();
    private final OwnVoice ownVoice = new OwnVoice(reel);
    private final Queue<Cue> cues = new ArrayDeque<>();
    private final Floor floor;
    private Settings settings;
    private Consumer<ByteString> input;

    /** Absent while the client ends the turns itself. */
    private @Nullable SpeechFinder finder;

    /** Where the audio that the client could commit begins. */
    private long bufferStart;

    private @Nullable Utterance turn;
    private boolean inDoubt;
    private @Nullable Future<?> verdict;
    private String language = "";
    private boolean replying;
    private boolean proceeding;

    Microphone(Settings settings, SessionRequests requests, Events events, Alarms alarms, Listener listener) {
        this.settings = settings;
        this.requests = requests;
        this.events = events;
        this.alarms = alarms;
        this.listener = listener;
        floor = new Floor(settings.detection());
        input = settings.input().onto(reel);
        listenAfresh();
    }

    void configure(Settings changed) {
        Settings before = settings;
        settings = changed;
        if (changed.input() != before.input()) {
            input = changed.input().onto(reel);
        }
        if (changed.detection().getEnabled() != before.detection().getEnabled()) {
            forgetTurn();
        } else if (finder != null) {
            finder.threshold(changed.detection().getThreshold());
        }
        tell(new Cue.Rules(changed.detection()));
    }

    void append(ByteString audio, Allotment.Lease memory) {
        long samples = settings.input().reelSamples(audio);
        makeRoom(samples);
        memory.grow(samples * Pcm16.BYTES_PER_SAMPLE);
        input.accept(audio);
        if (finder != null) {
            finder.listen();
            proceed();
            alarms.set(this, LULL, this::lull);
        }
    }

    void commit() {
        if (bufferStart == reel.end()) {
            throw new Refused(RefusalReason.REFUSAL_REASON_NO_AUDIO_TO_COMMIT, "audio", "There is no audio to commit.");
        }
        handOver(turn == null ? utterance(bufferStart, "") : turn, reel.end(), reel.end());
        clear();
    }

    void clear() {
        forgetBefore(reel.end());
        forgetTurn();
    }

    /** Ends a detected turn without waiting for its silence. */
    void hangUp() {
        tell(new Cue.Hangup(millis(reel.end())));
    }

    void replying(boolean now) {
        if (now != replying) {
            replying = now;
            tell(new Cue.Replying(now));
        }
    }

    /** Takes a reply's audio, so as to know its echo. */
    void plays(ByteString pcm, boolean runOut) {
        if (finder != null && reel.end() > 0) {
            ownVoice.plays(pcm, runOut);
        }
    }

    void heard(Transcript transcript) {
        language = transcript.getText().isEmpty() ? language : transcript.getLanguage();
    }

    /** Whether there is a voice over the reply that may yet prove to be a turn. */
    boolean isInDoubt() {
        return inDoubt;
    }

    /** The words with which the open turn is about to end. */
    Optional<String> expected() {
        return Optional.ofNullable(turn).flatMap(Utterance::expected);
    }

    /** The words with which the open turn is likely to begin. */
    String opening() {
        return turn == null ? "" : turn.opening();
    }

    /** Whether the open turn's latest words are being transcribed at a pause. */
    boolean isPaused() {
        return turn != null && turn.isGuessing();
    }

    /** Whether the speaker has paused, and all their words are known. */
    boolean isHeardOut() {
        return turn != null && turn.isHeardOut();
    }

    /** Whether it holds speech that has not been handed over. If the client ends the turns, any audio may be that. */
    boolean isInTurn() {
        return finder == null ? bufferStart < reel.end() : turn != null || !hasCaughtUp();
    }

    boolean hasRoom() {
        return behind() <= MAX_BEHIND_SAMPLES;
    }

    /** Whether all the audio so far has had its effect. */
    boolean hasCaughtUp() {
        return behind() < SpeechFinder.FRAME_SAMPLES;
    }

    long bytes() {
        return reel.bytes()
                + ownVoice.bytes()
                + dictation().map(Dictation::bytes).orElse(0L);
    }

    /** Gives the floor whatever waits. Its moves may bring more cues, which take their turn. */
    void proceed() {
        if (!proceeding) {
            proceeding = true;
            for (Optional<Cue> cue = nextCue(); cue.isPresent(); cue = nextCue()) {
                floor.on(cue.get()).forEach(this::make);
            }
            proceeding = false;
            if (finder != null && turn == null) {
                forgetBefore(finder.place() - IDLE_SAMPLES);
            }
        }
    }

    void close() {
        dropTurn();
    }

    private void tell(Cue cue) {
        cues.add(cue);
        proceed();
    }

    private Optional<Cue> nextCue() {
        if (!cues.isEmpty()) {
            return Optional.of(cues.remove());
        }
        boolean mayHear = listener.isReady()
                && !floor.awaitsAnswers()
                && dictation().map(Dictation::hasRoom).orElse(true);
        return Optional.ofNullable(finder)
                .filter(_ -> mayHear)
                .flatMap(SpeechFinder::take)
                .map(frame -> {
                    OwnVoice.Source source = ownVoice.of(frame);
                    if (source == OwnVoice.Source.NEW_ECHO) {
                        cues.add(new Cue.Echo());
                    }
                    return new Cue.Frame(millis(frame.end()), frame.speech() && source == OwnVoice.Source.SPEAKER);
                });
    }

    private void make(Move move) {
        switch (move) {
            case Move.Begin(long startMs, boolean overReply) -> {
                turn = utterance(Math.max(bufferStart, place(startMs)), overReply ? usualLanguage() : "");
                inDoubt = overReply;
            }
            case Move.Announce() -> announce();
            case Move.Dismiss() -> dropTurn();
            case Move.Peek(long upToMs) -> open().peek(place(upToMs), heard -> tellGlimpse(upToMs, heard));
            case Move.Skim(long upToMs) -> skim(upToMs);
            case Move.Pause(long upToMs) -> {
                open().guess(place(upToMs), heard -> tellWords(upToMs, heard));
                listener.paused();
            }
            case Move.Judge(long upToMs) -> judge(upToMs);
            case Move.Expect(String words) -> open().expect(words);
            case Move.Retract() -> open().expect(null);
            case Move.Read(String words) -> open().beginsWith(words);
            case Move.Resume(boolean settles) -> resume(settles);
            case Move.Split(long fromMs, long toMs) -> open().settle(reel.quietest(place(fromMs), place(toMs)));
            case Move.Finish(long speechEndMs, long audioEndMs) -> finish(place(speechEndMs), place(audioEndMs));
            case Move.Idle(long fromMs, long toMs) -> idle(fromMs, toMs);
        }
    }

    private void announce() {
        inDoubt = false;
        forgetBefore(open().start());
        events.add(Events.event().setSpeechStarted(mark(open().start())));
        if (settings.detection().getInterruptReply()) {
            ownVoice.stops();
        }
        listener.started();
    }

    private void skim(long upToMs) {
        if (behind() <= MAX_SKIM_BEHIND_SAMPLES && listener.maySkim()) {
            open().skim(place(upToMs), heard -> tellSkimmed(upToMs, heard));
        } else {
            tellSkimmed(upToMs, Optional.empty());
        }
    }

    private void tellGlimpse(long upToMs, Optional<Transcript> heard) {
        tell(new Cue.Glimpse(
                upToMs,
                heard.map(Transcripts::withoutDoubts),
                heard.map(Transcript::getText).orElse("")));
    }

    private void tellSkimmed(long upToMs, Optional<Transcript> heard) {
        tell(new Cue.Skimmed(
                upToMs,
                heard.map(Transcript::getText),
                heard.map(Transcripts::wholeness).orElse(0.0)));
    }

    private void tellWords(long upToMs, Optional<Transcript> heard) {
        tell(new Cue.Words(
                upToMs,
                heard.map(Transcript::getText),
                heard.map(Transcripts::closure).orElse(OptionalDouble.empty())));
    }

    private void judge(long upToMs) {
        long end = place(upToMs);
        verdict = requests.judgeTurn(
                reel.pcm(Math.max(open().start(), end - JUDGED_SAMPLES), end),
                finished -> tell(new Cue.Verdict(
                        upToMs,
                        finished.stream().mapToDouble(Float::doubleValue).findAny())));
    }

    private void resume(boolean settles) {
        withdrawVerdict();
        if (settles) {
            open().keepGuess();
        } else {
            open().dropGuess();
        }
    }

    private void finish(long speechEnd, long end) {
        events.add(Events.event().setSpeechStopped(mark(end)));
        listener.detected(Duration.ofMillis(millis(reel.end() - speechEnd)));
        handOver(open(), speechEnd, end);
        forgetBefore(end);
    }

    private void handOver(Utterance ended, long speechEnd, long end) {
        closeTurn();
        ended.end(speechEnd, end);
        Part.Builder part = Part.newBuilder();
        listener.ended(
                ended,
                (ended.dictation().isPresent()
                                ? part.setText("")
                                : part.setRecording(reel.recording(ended.start(), end)))
                        .build());
    }

    private void idle(long fromMs, long toMs) {
        String itemId = Ids.item();
        forgetBefore(place(toMs));
        events.add(Events.event()
                .setIdleTimeout(IdleTimeout.newBuilder()
                        .setItemId(itemId)
                        .setAudioStartMs((int) fromMs)
                        .setAudioEndMs((int) toMs)));
        listener.silent(itemId);
    }

    private void lull() {
        if (hasCaughtUp()) {
            tell(new Cue.Lull());
        } else {
            alarms.set(this, LULL, this::lull);
        }
    }

    /** The floor ends a detected turn that has grown too long. Otherwise only audio without a voice in it is given up. */
    private void makeRoom(long samples) {
        if (finder == null && samples <= MAX_SAMPLES && reel.end() - bufferStart + samples > MAX_SAMPLES) {
            forgetBefore(SpeechFinder.firstVoice(reel, bufferStart, reel.end()).orElse(reel.end()) - IDLE_SAMPLES);
        }
        if ((finder == null ? reel.end() - bufferStart : 0) + samples > MAX_SAMPLES) {
            throw SegueException.invalid(
                    "audio",
                    "The audio buffer holds at most %d s. Commit or clear it.".formatted(Floor.MAX_TURN.toSeconds()));
        }
    }

    private void forgetBefore(long place) {
        bufferStart = Math.max(bufferStart, place);
        reel.dropBefore(bufferStart - SpeechFinder.LOOKBACK_SAMPLES);
    }

    private void forgetTurn() {
        dropTurn();
        listenAfresh();
        tell(new Cue.Reset(millis(reel.end())));
    }

    private void dropTurn() {
        dictation().ifPresent(Dictation::abandon);
        closeTurn();
    }

    private void closeTurn() {
        turn = null;
        inDoubt = false;
        withdrawVerdict();
    }

    private void withdrawVerdict() {
        if (verdict != null) {
            verdict.cancel(false);
        }
    }

    private void listenAfresh() {
        finder = settings.detection().getEnabled()
                ? new SpeechFinder(reel, settings.detection().getThreshold(), requests::findSpeech, this::proceed)
                : null;
    }

    private Utterance utterance(long start, String usualLanguage) {
        return new Utterance(
                start, reel, recording -> settings.transcription(recording), usualLanguage, requests, events, alarms);
    }

    private String usualLanguage() {
        return language.isEmpty()
                ? requests.pipeline().languageOf(settings.all().getVoice().getName())
                : language;
    }

    private Utterance open() {
        return Objects.requireNonNull(turn);
    }

    private Optional<Dictation> dictation() {
        return Optional.ofNullable(turn).flatMap(Utterance::dictation);
    }

    private long behind() {
        return finder == null ? 0 : reel.end() - finder.place();
    }

    private SpeechMark mark(long place) {
        return SpeechMark.newBuilder()
                .setItemId(open().itemId())
                .setAudioMs((int) millis(place))
                .build();
    }

    private static long millis(long samples) {
        return samples / Reel.SAMPLES_PER_MS;
    }

    private static long place(long ms) {
        return ms * Reel.SAMPLES_PER_MS;
    }
}
