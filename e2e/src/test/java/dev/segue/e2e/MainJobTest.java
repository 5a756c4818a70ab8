package dev.segue.e2e;

import static dev.segue.client.Parts.image;
import static dev.segue.client.Parts.recording;
import static dev.segue.client.Parts.text;
import static dev.segue.e2e.Samples.ask;
import static dev.segue.e2e.Samples.plain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.segue.client.Parts;
import dev.segue.client.Requests;
import dev.segue.client.SegueClient;
import dev.segue.launcher.Mesh;
import dev.segue.v1.End;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.StageTime;
import dev.segue.v1.Voice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Show it a picture, ask aloud, hear the answer: on the default models. */
class MainJobTest {
    private static final String COLOUR_QUESTION = "What is the dominant color in the image? Answer in one word.";

    @AutoClose
    private final SegueClient client = SegueClient.connect(mesh().grpcAddress());

    Mesh mesh() {
        return SharedMesh.get();
    }

    @Test
    void answersTypedQuestions() {
        assertThat(answer("Reply with the single word ready.")).isEqualTo("ready");
        assertThat(answer("What is the capital of France? Answer in one word.")).isEqualTo("paris");
    }

    @Test
    void seesAPicture() {
        End end = client.generate(
                ask(image(Samples.red("png")), text(COLOUR_QUESTION)).build());

        assertThat(plain(end.getText())).isEqualTo("red");
    }

    @Test
    void answersASpokenQuestionAboutAPictureAloud() {
        var question = recording(Samples.spoken(client, COLOUR_QUESTION));

        var reply =
                Samples.stream(client, ask(image(Samples.red("jpeg")), question).setVoice(Voice.getDefaultInstance()));

        var metadata = reply.end().getAudioMetadata();
        assertThat(reply.events().getFirst().getHeard().getTranscript().getText())
                .containsIgnoringCase("dominant col");
        assertThat(reply.text())
                .containsIgnoringCase("red")
                .isEqualTo(reply.end().getText());
        assertThat(metadata.getSampleRateHz()).isEqualTo(24_000);
        assertThat(metadata.getPcmFrames()).isPositive().isEqualTo(reply.pcm().length / 2);
        assertThat(metadata.getPcmSha256())
                .isEqualTo(Hashing.sha256().hashBytes(reply.pcm()).toString());
        assertThat(Samples.heard(client, Parts.pcm(reply.pcm(), 24_000))).containsIgnoringCase("red");
        assertThat(reply.end().getStageTimesList())
                .hasSize(4)
                .extracting(StageTime::getComputeS)
                .allMatch(seconds -> seconds > 0);
    }

    @Test
    void speaksWhileItIsStillWriting() {
        var request = ask(text("Explain how bread is made.")).setVoice(Voice.getDefaultInstance());
        request.getSamplingBuilder().setMaxNewTokens(60).setIgnoreEos(true);

        List<GenerateResponse.EventCase> kinds = Samples.stream(client, request).events().stream()
                .map(GenerateResponse::getEventCase)
                .toList();

        assertThat(kinds.indexOf(GenerateResponse.EventCase.AUDIO))
                .isBetween(1, kinds.lastIndexOf(GenerateResponse.EventCase.TEXT));
    }

    @Test
    void aSecondTurnReusesTheFirstWithItsPicture() {
        var first = Requests.user(image(Samples.red("bmp")), text("Name the color."));
        End one =
                client.generate(Requests.chat(first).setSampling(Samples.GREEDY).build());

        End two = client.generate(
                Requests.chat(first, Requests.assistant(one.getText()), Requests.user(text("Is it blue?")))
                        .setSampling(Samples.GREEDY.toBuilder().setMaxNewTokens(3))
                        .build());

        assertThat(two.getUsage().getCachedTokens())
                .isGreaterThanOrEqualTo(one.getUsage().getPromptTokens());
    }

    @Test
    void aPromptThatCannotFitIsRefusedWithBothNumbers() {
        assertThatThrownBy(() -> client.generate(ask(text("word ".repeat(9000))).build()))
                .hasMessageContaining("8192")
                .hasMessageFindingMatch("90\\d\\d");
    }

    @Test
    void eachReplicaIsOneOwnerInTheLedgerAndReportsItsPlan() {
        GetStatusResponse status = client.status();

        assertThat(status.getLedger().getOwnersList()).hasSize(4);
        assertThat(status.getLedger().getReservedOrThrow("host_ram"))
                .isEqualTo(status.getLedger().getOwnersList().stream()
                        .map(LeaseStatus::getDemandsMap)
                        .mapToLong(pools -> pools.get("host_ram"))
                        .sum());
        assertThat(status.getStagesList())
                .extracting(replica -> replica.getExecutionPlan())
                .allSatisfy(plan -> {
                    assertThat(plan.getModelHashesMap()).isNotEmpty();
                    assertThat(plan.getObservedDevice()).isEqualTo("cpu");
                    assertThat(plan.getPeakResidentBytes()).isBetween(1L, plan.getReservedBytesOrThrow("host_ram"));
                });
    }

    @Test
    void theReadmesCommandPrintsWhatItHeardAndWritesTheReply(@TempDir Path folder)
            throws IOException, UnsupportedAudioFileException {
        Path wav = folder.resolve("my reply.wav");

        String printed = Programs.run(
                "./segue",
                "ask",
                "--server",
                mesh().grpcAddress(),
                "--image",
                "examples/picture.png",
                "--audio",
                "examples/question.wav",
                "--speak",
                wav.toString());

        AudioFormat format = AudioSystem.getAudioFileFormat(wav.toFile()).getFormat();
        assertThat(printed).contains(Samples.heard(client, recording(Programs.ROOT.resolve("examples/question.wav"))));
        assertThat(format.matches(new AudioFormat(24_000, 16, 1, true, false))).isTrue();
        assertThat(Samples.heard(client, recording(Files.readAllBytes(wav)))).isNotBlank();
    }

    private String answer(String question) {
        return plain(client.generate(ask(text(question)).build()).getText());
    }
}
