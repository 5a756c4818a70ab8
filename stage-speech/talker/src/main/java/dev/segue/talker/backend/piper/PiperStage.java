package dev.segue.talker.backend.piper;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.media.Pcm16;
import dev.segue.models.onnx.RunControl;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.talker.backend.piper.voice.Delivery;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** Speaks each call's phrases a window at a time, as far as its credit goes and earliest deadline first. */
final class PiperStage implements Stage<SpeakRequest, SpeakResponse> {
    private static final float MIN_SPEED = 0.25f;
    private static final float MAX_SPEED = 4;

    private final Voices voices;
    private final Vocoders lanes;
    private final LongAdder phrases = new LongAdder();
    private final LongAdder frames = new LongAdder();

    PiperStage(Voices voices, Vocoders lanes) {
        this.voices = voices;
        this.lanes = lanes;
    }

    @Override
    public StageMethod<SpeakRequest, SpeakResponse> method() {
        return StageMethod.SPEAK;
    }

    @Override
    public StageFacts facts() {
        return voices.facts();
    }

    @Override
    public Map<String, Long> counters() {
        return Map.of("phrases", phrases.sum(), "audio_frames", frames.sum());
    }

    @Override
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        SpeakStart start = startOf(call.receive());
        Speaker speaker = voices.named(start.getVoice());
        var delivery = new Delivery(speaker.id(), speedOf(start), start.getSeed());
        var control = new RunControl();
        var compute = new PhraseSpeech.Compute() {
            @Override
            public <T> T run(Supplier<T> work) {
                return lanes.run(call, work);
            }
        };
        long sentFrames = 0;
        try (Call.Subscription _ = call.onStop(control::terminate)) {
            for (Optional<SpeakRequest> next = call.next(); next.isPresent(); next = call.next()) {
                Phrase phrase = phraseOf(next.get());
                call.awaitCredit(sentFrames);
                PhraseSpeech speech = PhraseSpeech.plan(speaker, delivery, phrase, compute, control);
                call.send(SpeakResponse.newBuilder().setPlan(speech.plan()).build());
                phrases.increment();
                while (speech.hasNext()) {
                    call.awaitCredit(sentFrames);
                    sentFrames += send(call, speech.next(compute));
                }
            }
        }
    }

    @Override
    public void close() {
        lanes.close();
        voices.close();
    }

    private int send(Call<SpeakRequest, SpeakResponse> call, ByteString pcm) {
        if (!pcm.isEmpty()) {
            call.send(SpeakResponse.newBuilder().setPcm(pcm).build());
        }
        int count = pcm.size() / Pcm16.BYTES_PER_SAMPLE;
        frames.add(count);
        return count;
    }

    private static SpeakStart startOf(SpeakRequest request) {
        if (!request.hasStart()) {
            throw SegueException.invalid("start", "A Speak call begins with start.");
        }
        return request.getStart();
    }

    private static Phrase phraseOf(SpeakRequest request) {
        if (!request.hasPhrase()) {
            throw SegueException.invalid("phrase", "After start, a Speak call takes only phrases.");
        }
        // Unsigned on the wire.
        if (request.getPhrase().getSkipFrames() < 0) {
            throw SegueException.invalid("skip_frames", "skip_frames is beyond any phrase's length.");
        }
        return request.getPhrase();
    }

    private static float speedOf(SpeakStart start) {
        float speed = start.getSpeed() == 0 ? 1 : start.getSpeed();
        if (!(speed >= MIN_SPEED && speed <= MAX_SPEED)) {
            throw SegueException.invalid("speed", "speed must be from 0.25 to 4, not " + speed + ".");
        }
        return speed;
    }
}
