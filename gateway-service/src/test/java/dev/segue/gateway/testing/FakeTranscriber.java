package dev.segue.gateway.testing;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.StageFacts;
import dev.segue.media.Pcm16;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.ListenRequest;
import dev.segue.v1.ListenResponse;
import dev.segue.v1.Recording;
import dev.segue.v1.RecordingDecoded;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import dev.segue.v1.TranscriberServiceGrpc;
import dev.segue.v1.TranscriptSegment;
import io.grpc.ServerMethodDefinition;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Hears a file's bytes as text, a second to each line, and refuses a file that says "broken". */
public final class FakeTranscriber extends FakeStage<TranscribeRequest, TranscribeResponse> {
    private volatile Function<Recording, String> ear =
            recording -> recording.getFile().toStringUtf8();

    private final AtomicInteger strips = new AtomicInteger();
    private final List<String> drafts = new CopyOnWriteArrayList<>();
    private volatile float finished = 1;
    private volatile OptionalDouble closure = OptionalDouble.empty();

    FakeTranscriber() {
        super(StageMethod.TRANSCRIBE);
    }

    /** How finished every turn sounds. */
    public void judge(float how) {
        finished = how;
    }

    /** How likely it finds the end of a sentence after every transcript. */
    public void findClosure(double likelihood) {
        closure = OptionalDouble.of(likelihood);
    }

    /** Each call's. */
    public List<String> drafts() {
        return drafts;
    }

    /** How many strips it has been asked about. */
    public int strips() {
        return strips.get();
    }

    @Override
    public StageFacts facts() {
        StageFacts own = super.facts();
        return new StageFacts(
                own.execution(), own.abilities().toBuilder().setListens(true).build(), own.capacity());
    }

    /** Any sound at all is speech. */
    @Override
    public List<ServerMethodDefinition<?, ?>> otherMethods() {
        return List.of(ServerMethodDefinition.create(
                TranscriberServiceGrpc.getListenMethod(),
                ServerCalls.asyncBidiStreamingCall(output -> new StreamObserver<ListenRequest>() {
                    @Override
                    public void onNext(ListenRequest request) {
                        ListenResponse.Builder answer = ListenResponse.newBuilder();
                        request.getTurnsList().forEach(_ -> answer.addTurns(finished));
                        for (Strip strip : request.getStripsList()) {
                            strips.incrementAndGet();
                            float[] samples = Pcm16.decode(strip.getPcm().asReadOnlyByteBuffer());
                            StripHeard.Builder heard =
                                    answer.addStripsBuilder().setState(ByteString.copyFromUtf8("state"));
                            for (int from = 64; from < samples.length; from += 512) {
                                heard.addSpeech(
                                        IntStream.range(from, from + 512).anyMatch(i -> Math.abs(samples[i]) > 0.01)
                                                ? 1
                                                : 0);
                            }
                        }
                        output.onNext(answer.build());
                    }

                    @Override
                    public void onError(Throwable error) {}

                    @Override
                    public void onCompleted() {
                        output.onCompleted();
                    }
                })));
    }

    public void hearWith(Function<Recording, String> other) {
        ear = other;
    }

    @Override
    public void serve(Call<TranscribeRequest, TranscribeResponse> call) {
        TranscribeStart start = call.receive().getStart();
        drafts.add(start.getDraft());
        List<String> lines = ear.apply(start.getRecording()).lines().toList();
        if (lines.contains("broken")) {
            throw SegueException.invalid("file", "The recording is damaged.");
        }
        emit(
                call,
                TranscribeResponse.newBuilder()
                        .setDecoded(RecordingDecoded.newBuilder().setDurationS(lines.size()))
                        .build());
        for (int second = 0; second < lines.size(); second++) {
            var segment = TranscriptSegment.newBuilder()
                    .setStartS(second)
                    .setEndS(second + 1)
                    .setText(" " + lines.get(second));
            closure.ifPresent(
                    likelihood -> segment.setSentenceEndProb((float) likelihood).setLastWordProb(1));
            emit(
                    call,
                    TranscribeResponse.newBuilder()
                            .setSegment(
                                    SegmentFound.newBuilder().setLanguage("en").setSegment(segment))
                            .build());
        }
    }
}
