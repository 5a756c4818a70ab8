package dev.segue.talker.planned;

import dev.segue.media.Resampler;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.Synthesiser;
import dev.segue.v1.Phrase;
import java.util.function.Supplier;

/** What a request's voice name stands for: one of a voice's speakers, and the way from its rate to 24 kHz. */
public record Speaker(PlannedVoice voice, int id, Resampler resampler) {
    public Speaker(PlannedVoice voice, int id) {
        this(voice, id, new Resampler(voice.sampleRateHz(), Synthesiser.RATE_HZ));
    }

    public Speaker withId(int other) {
        return new Speaker(voice, other, resampler);
    }

    /** Says the start of a phrase, which takes every path that a first listener would otherwise wait for. */
    public void warmUp() {
        var here = new PhraseSpeech.Compute() {
            @Override
            public <T> T run(Supplier<T> work) {
                return work.get();
            }
        };
        Phrase phrase = Phrase.newBuilder().addWords(voice.sampleText()).build();
        PhraseSpeech speech = PhraseSpeech.plan(this, new Delivery(id, 1, 0), phrase, here, new RunControl());
        for (int window = 0; window < 2 && speech.hasNext(); window++) {
            speech.next();
        }
    }
}
