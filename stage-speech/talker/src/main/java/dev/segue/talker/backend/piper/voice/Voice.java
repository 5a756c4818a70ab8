package dev.segue.talker.backend.piper.voice;

import static dev.segue.models.onnx.OnnxSession.tensor;

import ai.onnxruntime.OnnxTensor;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.planned.Delivery;
import dev.segue.talker.planned.PlannedVoice;
import dev.segue.talker.sound.Tempo;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * A loaded Piper voice.
 *
 * <p>Several threads may use it at once, but each run stays on its caller's thread. ONNX Runtime's sums come out
 * differently when it shares them between threads, and a replica must give the same samples as any other.
 */
public final class Voice implements PlannedVoice, AutoCloseable {
    static final String ENCODER = "encoder.onnx";
    static final String FLOW = "flow.onnx";
    static final String VOCODER = "vocoder.onnx";
    static final String DURATION_NOISE = "segue.duration_noise";
    static final String PRIOR = "segue.prior";
    static final String SPEAKER = "sid";

    /**
     * The first window, of 190 ms, is made in a hundredth of a second. Margins add a tenth to the cost of the longest,
     * which keeps a more urgent call waiting for 60 ms at most. The flow needs wide margins, so it runs once for as many
     * windows as most sentences have.
     */
    private static final Windows WINDOWS = new Windows(16, 3, 96, 6 * 96, 4);

    private final VoiceConfig config;
    private final VoiceLayout layout;
    private final Espeak espeak;
    private final OnnxSession encoder;
    private final OnnxSession flow;
    private final OnnxSession vocoder;

    Voice(Path folder, VoiceConfig config, VoiceLayout layout, Espeak espeak, String device) {
        this.config = config;
        this.layout = layout;
        this.espeak = espeak;
        encoder = OnnxSession.openForAnyShape(folder.resolve(ENCODER), 1, device);
        flow = OnnxSession.openForAnyShape(folder.resolve(FLOW), 1, device);
        vocoder = OnnxSession.openForAnyShape(folder.resolve(VOCODER), 1, device);
    }

    /** {@code model} is what {@link VoiceRecipe} made. */
    public static Voice load(PreparedModel model, Espeak espeak, String device) {
        VoiceConfig config = VoiceConfig.of(model.json(VoiceRecipe.CONFIG), model.folder());
        return new Voice(model.folder(), config, VoiceLayout.of(model.json(VoiceRecipe.LAYOUT)), espeak, device);
    }

    public VoiceConfig config() {
        return config;
    }

    @Override
    public int sampleRateHz() {
        return config.sampleRateHz();
    }

    @Override
    public String language() {
        return config.language();
    }

    @Override
    public Windows windows() {
        return WINDOWS;
    }

    /** espeak-ng can read numbers in any language; a voice that reads letters gets its alphabet. */
    @Override
    public String sampleText() {
        if (!config.language().isEmpty()) {
            return "21 7 149 60 3 85.";
        }
        return config.ids().keySet().stream()
                .filter(Character::isLetter)
                .sorted()
                .limit(40)
                .map(String::valueOf)
                .collect(Collectors.joining());
    }

    @Override
    public String sounds(String text) {
        return config.sounds(espeak, text);
    }

    @Override
    public Score plan(String sounds, Delivery delivery, RunControl control) {
        int[] firstIds = new int[sounds.length() + 1];
        List<Long> ids = config.idsOf(sounds, firstIds);
        var random = new SplittableRandom(delivery.part(-1).seed());
        float[] noise = new float[2 * ids.size()];
        for (int i = 0; i < noise.length; i++) {
            noise[i] = (float) random.nextGaussian();
        }
        float[] scales = {config.noiseScale(), config.lengthScale(), config.durationNoiseScale()};
        long[] input = ids.stream().mapToLong(Long::longValue).toArray();
        Map<String, OnnxTensor> inputs = Map.ofEntries(
                Map.entry("input", tensor(LongBuffer.wrap(input), 1, input.length)),
                Map.entry("input_lengths", scalar(input.length)),
                Map.entry("scales", tensor(FloatBuffer.wrap(scales), scales.length)),
                Map.entry(DURATION_NOISE, tensor(FloatBuffer.wrap(noise), 1, 2, input.length)));
        List<float[]> outputs = run(encoder, inputs, delivery.speaker(), control);
        float[] spread = outputs.get(1);
        for (int i = 0; i < spread.length; i++) {
            spread[i] = (float) StrictMath.exp(spread[i]) * config.noiseScale();
        }
        return new Prior(this, delivery, layout.samplesPerFrame(), firstIds, outputs.get(2), outputs.get(0), spread);
    }

    /** What {@link #vocode} needs for any window between these frames. */
    Latents latents(Prior prior, int from, int to, RunControl control) {
        int margin = layout.flowMarginFrames() + layout.vocoderMarginFrames();
        int start = Math.max(0, from - margin);
        int end = Math.min(prior.frames(), to + margin);
        int speaker = prior.delivery().speaker();
        OnnxTensor drawn = tensor(prior.draw(start, end), 1, layout.channels(), end - start);
        return new Latents(
                prior,
                start,
                end,
                run(flow, Map.of(PRIOR, drawn), speaker, control).getFirst());
    }

    /** The samples of a window of frames, at the voice's own rate and with its gain. */
    float[] vocode(Latents latents, int from, int to, RunControl control) {
        int start = Math.max(latents.from, from - layout.vocoderMarginFrames());
        int end = Math.min(latents.to, to + layout.vocoderMarginFrames());
        int keepFrom = Math.max(start, from - layout.vocoderInnerMarginFrames());
        int keepTo = Math.min(end, to + layout.vocoderInnerMarginFrames());
        Map<String, OnnxTensor> inputs = Map.of(
                VocoderGraph.LATENTS, tensor(latents.slice(start, end), 1, layout.channels(), 1, end - start),
                VocoderGraph.KEEP_FROM, scalar(keepFrom - start),
                VocoderGraph.KEEP_TO, scalar(keepTo - start));
        float[] kept = run(vocoder, inputs, latents.speaker, control).getFirst();
        float[] samples = Arrays.copyOfRange(
                kept, (from - keepFrom) * layout.samplesPerFrame(), (to - keepFrom) * layout.samplesPerFrame());
        for (int i = 0; i < samples.length; i++) {
            samples[i] *= layout.gain();
        }
        return Tempo.to((to - from) * latents.samplesPerFrame, samples, config.sampleRateHz());
    }

    @Override
    public void close() {
        encoder.close();
        flow.close();
        vocoder.close();
    }

    /** Closes the tensors. */
    private List<float[]> run(OnnxSession session, Map<String, OnnxTensor> tensors, int speaker, RunControl control) {
        Map<String, OnnxTensor> inputs = new HashMap<>(tensors);
        if (layout.takesSpeaker()) {
            inputs.put(SPEAKER, scalar(speaker));
        }
        return session.runForFloats(inputs, control);
    }

    private static OnnxTensor scalar(long value) {
        return tensor(LongBuffer.wrap(new long[] {value}), 1);
    }
}
