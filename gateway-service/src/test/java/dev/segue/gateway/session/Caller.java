package dev.segue.gateway.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.segue.gateway.telemetry.Metrics;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.telemetry.SessionLog;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.gateway.testing.Requests;
import dev.segue.gateway.turn.Speech;
import dev.segue.media.Pcm16;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.Item;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.SessionRecord;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.StartReply;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;

/** A client of one session over fake stages. The thinker repeats the last message, and each word takes 250 ms. */
final class Caller implements AutoCloseable {
    final ClockedPipeline mesh;
    final Sessions sessions;
    final Session session;
    final List<ConverseResponse> events = new ArrayList<>();
    final BlockingQueue<SessionRecord> records = new LinkedBlockingQueue<>();

    Caller(String gatewaySettings) {
        this(new ClockedPipeline(FakeStages.YAML.replace("liveness_timeout: 20", gatewaySettings), 1));
    }

    Caller(ClockedPipeline mesh) {
        this.mesh = mesh;
        sessions = new Sessions(
                mesh.switchboard, new SessionLog(new Refusals(new Metrics(), mesh::nanos)), records::add, mesh::nanos);
        session = sessions.open(Pipelines.OPERATOR, "", null);
        until(EventCase.OPENED);
        detect(TurnDetection.newBuilder().setTurnEnd(TurnEnd.TURN_END_TIMER));
    }

    void configure(SessionSettings.Builder settings) {
        send(command().setConfigure(settings));
        until(EventCase.CONFIGURED);
    }

    void detect(TurnDetection.Builder detection) {
        configure(SessionSettings.newBuilder().setTurnDetection(detection));
    }

    /** Lets time pass for the mesh and for the session's alarms. */
    void pass(Duration time) {
        mesh.pass(time);
        sessions.tick();
    }

    static ConverseRequest.Builder command() {
        return ConverseRequest.newBuilder();
    }

    void send(ConverseRequest.Builder command) {
        session.submit(command.build());
    }

    ConverseResponse until(EventCase kind) {
        do {
            events.add(session.next().orElseThrow());
            assertThat(kind == EventCase.REFUSED || !events.getLast().hasRefused())
                    .as("%s", events.getLast())
                    .isTrue();
        } while (events.getLast().getEventCase() != kind);
        return events.getLast();
    }

    /** Reads every event that the commands so far have caused, and returns their kinds. */
    List<EventCase> catchUp() {
        int from = events.size();
        send(command().setConfigure(SessionSettings.getDefaultInstance()));
        until(EventCase.CONFIGURED);
        return events.subList(from, events.size() - 1).stream()
                .map(ConverseResponse::getEventCase)
                .toList();
    }

    /** Half a second of a rising vowel, which the transcriber hears as {@code words}. */
    void speak(String words) {
        speak(words, 500);
    }

    void speak(String words, int ms) {
        mesh.stages.transcriber.hearWith(_ -> words);
        pause(100);
        send(command().setAudio(ByteString.copyFrom(Pcm16.encode(vowel(Speech.RATE_HZ, ms)))));
    }

    static float[] vowel(int rateHz, int ms) {
        float[] samples = new float[rateHz / 1000 * ms];
        for (int i = 0; i < samples.length; i++) {
            double s = (double) (i % (rateHz / 2)) / rateHz;
            for (int harmonic = 1; harmonic <= 16; harmonic++) {
                samples[i] += (float) (0.15 / harmonic * Math.sin(2 * Math.PI * harmonic * (130 * s + 60 * s * s)));
            }
        }
        return samples;
    }

    void pause(int ms) {
        send(command().setAudio(ByteString.copyFrom(new byte[48 * ms])));
    }

    String add(Part part) {
        send(command()
                .setAddItem(PlacedItem.newBuilder()
                        .setItem(Item.newBuilder()
                                .setMessage(Message.newBuilder().addParts(part)))));
        return until(EventCase.ITEM_ADDED).getItemAdded().getItem().getId();
    }

    /** Returns the reply's item, once it has been sent whole. */
    Item ask(String text) {
        add(Requests.text(text));
        send(command().setRespond(StartReply.getDefaultInstance()));
        return until(EventCase.REPLY_ENDED).getReplyEnded().getItems(0).getItem();
    }

    String kept(Item item) {
        send(command().setRetrieve(item.getId()));
        return until(EventCase.RETRIEVED)
                .getRetrieved()
                .getMessage()
                .getParts(0)
                .getText();
    }

    /** Ticks until the thinker has been given such a prompt. */
    void awaitPrompt(Predicate<ThinkStart> wanted) {
        await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1)).until(() -> {
            sessions.tick();
            return mesh.stages.thinker.starts().stream().anyMatch(wanted);
        });
    }

    List<String> lastPromptTexts() {
        return lastPrompt().stream()
                .map(message -> message.getParts(0).getText())
                .toList();
    }

    List<Message> lastPrompt() {
        return mesh.stages.thinker.starts().getLast().getConversation().getMessagesList();
    }

    @Override
    public void close() {
        session.close();
        mesh.close();
    }
}
