package dev.segue.talker.backend.piper;

import static dev.segue.talker.Talkers.START;
import static dev.segue.talker.Talkers.phrase;
import static dev.segue.talker.Talkers.say;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.segue.models.Checkpoint;
import dev.segue.models.ModelStore;
import dev.segue.talker.Talkers;
import dev.segue.talker.Talkers.Heard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** A local voice with two speakers, another sample rate and no node names, made from the default one. */
@Tag("models")
final class OtherVoiceTest {
    private static final int VOCODER_CHANNELS = 256;

    @Test
    void eachSpeakerIsAVoiceAt24Khz(@TempDir Path folder) throws IOException {
        Path voice = writeVoice(folder);
        ModelStore store = ModelStore.fromEnvironment(
                Map.of("SEGUE_HOME", folder.resolve("home").toString()));
        // Loads espeak-ng from a folder that outlives this test.
        long usualFrames = say(phrase(1, "Hello.")).plan().getFrames();

        try (var talker = Talkers.start(store, voice.toString(), 1)) {
            List<String> names = talker.describe().getAbilities().getVoicesList();
            List<Heard> heard = names.stream()
                    .map(name -> say(talker, START.toBuilder().setVoice(name).build(), phrase(1, "Hello."))
                            .getFirst())
                    .toList();

            assertThat(names).containsExactly("duet", "duet:ann", "duet:bob");
            assertThat(heard.get(2).pcm())
                    .isEqualTo(heard.get(0).pcm())
                    .isNotEqualTo(heard.get(1).pcm());
            assertThat((double) heard.get(2).samples().length)
                    .isCloseTo(usualFrames * 22_050.0 / 16_000, withinPercentage(0.1));
        }
    }

    private static Path writeVoice(Path folder) throws IOException {
        var backend = new PiperBackend(List.of(Talkers.VOICE), Map.of(), "cpu");
        Checkpoint source =
                ModelStore.fromEnvironment().open(VoiceSources.of(backend).get(Talkers.VOICE));
        var config = (ObjectNode) source.json(Talkers.VOICE + ".onnx.json");
        config.putObject("audio").put("sample_rate", 16_000);
        config.put("default_speaker_id", 1)
                .putObject("speaker_id_map")
                .put("ann", 0)
                .put("bob", 1);
        Files.writeString(folder.resolve("duet.onnx.json"), config.toString());

        ModelProto.Builder model =
                ModelProto.parseFrom(Files.readAllBytes(source.file(Talkers.VOICE + ".onnx"))).toBuilder();
        addSpeakers(model.getGraphBuilder());
        return Files.write(folder.resolve("duet.onnx"), model.build().toByteArray());
    }

    /** As in Piper, a speaker adds a value to each channel after the vocoder's first layer. */
    private static void addSpeakers(GraphProto.Builder graph) {
        // PyTorch gave the name of the unused input to the first weights.
        graph.getInitializerBuilderList().stream()
                .filter(weights -> weights.getName().equals("sid"))
                .forEach(weights -> weights.setName("embeddings"));
        graph.getNodeBuilderList().stream()
                .filter(node -> node.getInputList().contains("sid"))
                .forEach(node -> node.setInput(0, "embeddings"));
        graph.addInput(graph.getInput(1).toBuilder().setName("sid"));
        graph.addInitializer(TensorProto.newBuilder()
                .setName("speakers")
                .setDataType(TensorProto.DataType.FLOAT_VALUE)
                .addAllDims(List.of(2L, (long) VOCODER_CHANNELS, 1L))
                .addAllFloatData(Collections.nCopies(VOCODER_CHANNELS, 0f))
                .addAllFloatData(Collections.nCopies(VOCODER_CHANNELS, 0.1f)));
        List<NodeProto> nodes = graph.getNodeList().stream()
                .flatMap(node -> node.getName().equals("/dec/conv_pre/Conv")
                        ? Stream.of(
                                node.toBuilder().setOutput(0, "plain").build(),
                                node("Gather", "speakers", "sid", "speaker"),
                                node("Add", "plain", "speaker", node.getOutput(0)))
                        : Stream.of(node))
                .map(node -> node.toBuilder().clearName().build())
                .toList();
        graph.clearNode().addAllNode(nodes);
    }

    private static NodeProto node(String type, String a, String b, String output) {
        return NodeProto.newBuilder()
                .setOpType(type)
                .addInput(a)
                .addInput(b)
                .addOutput(output)
                .build();
    }
}
