package dev.segue.talker.backend.piper.voice;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.graph.GraphCut;
import dev.segue.talker.graph.SourceModel;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.talker.planned.Delivery;
import dev.segue.talker.planned.PlannedVoice;
import dev.segue.talker.sound.Loudness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NoSuchElementException;
import tools.jackson.databind.JsonNode;

/** Splits a Piper voice at its {@link Seams} into three optimised graphs, and measures its loudness. */
public final class VoiceRecipe {
    static final String CONFIG = "voice.json";
    static final String LAYOUT = "layout.json";

    private static final int STEPS = 4;

    private VoiceRecipe() {}

    public static Recipe with(EspeakFiles espeak) {
        return new Recipe("piper-split", 2, (source, folder, progress) -> prepare(source, folder, progress, espeak));
    }

    private static void prepare(Checkpoint source, Path folder, Progress progress, EspeakFiles espeak)
            throws IOException {
        String name = source.namedFile()
                .orElseThrow(() -> ModelException.invalid(
                        source.source() + " is a folder. Name the voice's .onnx file, with its .onnx.json beside it."));
        JsonNode json = source.json(name + ".json");
        VoiceConfig config = VoiceConfig.of(json, source.source());
        Files.writeString(folder.resolve(CONFIG), json.toString());
        Path onnx = source.file(name);

        String label = "Preparing " + name;
        progress.report(label, 0, STEPS);
        Path weights = folder.resolve("source.weights");
        VoiceLayout layout;
        try {
            ModelProto model = SourceModel.read(onnx, weights);
            progress.report(label, 1, STEPS);
            layout = split(model, folder);
        } catch (InvalidProtocolBufferException e) {
            throw ModelException.invalid("%s cannot be read as an ONNX model (%s). Download it again."
                    .formatted(source.source(), e.getMessage()));
        } catch (NoSuchElementException e) {
            throw ModelException.unsupportedArchitecture(
                    source.source(), "a graph without " + e.getMessage(), "Piper's VITS voices");
        }
        Files.delete(weights);
        progress.report(label, 3, STEPS);

        try (var voice = new Voice(folder, config, layout, Espeak.load(espeak), "cpu")) {
            var control = new RunControl();
            PlannedVoice.Score sample = voice.plan(voice.sounds(voice.sampleText()), new Delivery(0, 1, 0), control);
            layout = layout.withGain(
                    Loudness.gainFor(sample.block(0, sample.frames(), control).vocode(0, sample.frames(), control)));
        }
        Files.writeString(folder.resolve(LAYOUT), layout.toJson().toString());
        progress.report(label, STEPS, STEPS);
    }

    private static VoiceLayout split(ModelProto model, Path folder) throws IOException {
        GraphProto whole = model.getGraph();
        Seams seams = Seams.of(whole);
        GraphProto encoder = new GraphCut(whole)
                .input(Voice.DURATION_NOISE, seams.durationNoise(), 1, 2, -1)
                .keep(Voice.SPEAKER)
                .output("segue.mean", seams.mean())
                .output("segue.log_scale", seams.logScale())
                .output("segue.durations", seams.durations())
                .build();
        GraphProto flow = new GraphCut(whole)
                .input(Voice.PRIOR, seams.prior(), 1, seams.channels(), -1)
                .keep(Voice.SPEAKER)
                .ones(seams.frameMask())
                .output(VocoderGraph.LATENTS, seams.latents())
                .build();
        VocoderGraph vocoder = VocoderGraph.of(whole, seams);
        SourceModel.save(model, encoder, folder.resolve(Voice.ENCODER));
        SourceModel.save(model, flow, folder.resolve(Voice.FLOW));
        SourceModel.save(model, vocoder.graph(), folder.resolve(Voice.VOCODER));
        return new VoiceLayout(
                Math.toIntExact(seams.channels()),
                vocoder.samplesPerFrame(),
                new Reach(flow, Voice.PRIOR).frames(Voice.PRIOR),
                vocoder.marginFrames(),
                vocoder.innerMarginFrames(),
                whole.getInputList().stream().anyMatch(input -> input.getName().equals(Voice.SPEAKER)),
                1);
    }
}
