package dev.segue.talker.backend.piper.voice;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnxruntime.OrtSession.SessionOptions.OptLevel;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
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
            layout = layout.withGain(Loudness.gainFor(voice));
        }
        Files.writeString(folder.resolve(LAYOUT), layout.toJson().toString());
        progress.report(label, STEPS, STEPS);
    }

    private static VoiceLayout split(ModelProto model, Path folder) throws IOException {
        GraphProto whole = model.getGraph();
        Seams seams = Seams.of(whole);
        GraphProto encoder = new GraphCut(whole)
                .input(Voice.DURATION_NOISE, seams.durationNoise(), 1, 2, -1)
                .output("segue.mean", seams.mean())
                .output("segue.log_scale", seams.logScale())
                .output("segue.durations", seams.durations())
                .build();
        GraphProto flow = new GraphCut(whole)
                .input(Voice.PRIOR, seams.prior(), 1, seams.channels(), -1)
                .ones(seams.frameMask())
                .output(VocoderGraph.LATENTS, seams.latents())
                .build();
        VocoderGraph vocoder = VocoderGraph.of(whole, seams);
        save(model, encoder, folder.resolve(Voice.ENCODER));
        save(model, flow, folder.resolve(Voice.FLOW));
        save(model, vocoder.graph(), folder.resolve(Voice.VOCODER));
        return new VoiceLayout(
                Math.toIntExact(seams.channels()),
                vocoder.samplesPerFrame(),
                new Reach(flow, Voice.PRIOR).frames(Voice.PRIOR),
                vocoder.marginFrames(),
                vocoder.innerMarginFrames(),
                whole.getInputList().stream().anyMatch(input -> input.getName().equals(Voice.SPEAKER)),
                1);
    }

    /** Only the basic optimisations suit every device, but they are the slow ones: they fold thousands of constants. */
    private static void save(ModelProto model, GraphProto graph, Path file) throws IOException {
        Path draft = Files.write(
                file.resolveSibling("draft.onnx"),
                model.toBuilder().setGraph(graph).build().toByteArray());
        OnnxSession.open(draft, 1, "cpu", options -> {
                    options.setOptimizationLevel(OptLevel.BASIC_OPT);
                    options.setOptimizedModelFilePath(file.toString());
                    options.addConfigEntry(
                            "session.optimized_model_external_initializers_file_name", file.getFileName() + ".data");
                    options.addConfigEntry("session.disable_prepacking", "1");
                })
                .close();
        Files.delete(draft);
    }
}
