package dev.segue.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.client.Parts;
import dev.segue.client.Requests;
import dev.segue.client.SegueClient;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.Transcript;
import dev.segue.v1.TranscriptWord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Word times, translation and video, on the default models. */
class MediaTest {
    @AutoClose
    private final SegueClient client = SegueClient.connect(SharedMesh.get().grpcAddress());

    @Test
    void transcribedWordsAreTimedAsTheTalkerTimedThem() {
        End said = client.generate(
                Requests.say(Samples.STORY).setSampling(Samples.GREEDY).build());
        Recording.Builder recording =
                Parts.pcm(said.getAudio().getPcm().toByteArray(), 24_000).getRecording().toBuilder();
        List<TranscriptWord> heard = transcribe(recording.setWordTimes(true)).getSegmentsList().stream()
                .flatMap(segment -> segment.getWordsList().stream())
                .toList();
        List<SpokenWord> spoken = said.getAudio().getWordsList();

        assertThat(heard)
                .map(word -> Samples.plain(word.getText()))
                .isEqualTo(spoken.stream()
                        .map(word -> Samples.plain(word.getText().replace(",", "")))
                        .toList());
        double[] starts = IntStream.range(0, heard.size())
                .mapToDouble(
                        i -> Math.abs(heard.get(i).getStartS() - spoken.get(i).getStartS()))
                .sorted()
                .toArray();
        double[] ends = IntStream.range(0, heard.size())
                .mapToDouble(
                        i -> Math.abs(heard.get(i).getEndS() - spoken.get(i).getEndS()))
                .sorted()
                .toArray();
        assertThat(starts[starts.length / 2]).isLessThan(0.1);
        assertThat(ends[ends.length / 2]).isLessThan(0.1);
    }

    @Test
    void germanIsTranslated() throws IOException {
        Recording.Builder german =
                Parts.recording(resource("libs/media", "audio/german.flac")).getRecording().toBuilder();

        assertThat(transcribe(german).getText()).doesNotContainIgnoringCase("the ");
        assertThat(transcribe(german.setTranslate(true)).getText()).containsIgnoringCase("the ");
    }

    @Test
    void aVideosFramesAreSeenAndItsSoundIsHeard() throws IOException {
        End end = client.generate(Samples.ask(
                        Parts.video(resource("stage-vision", "video/red-then-blue.mp4")),
                        Parts.text("Which colors appear in the video?"))
                .build());

        assertThat(end.getText().toLowerCase(Locale.ROOT)).containsAnyOf("red", "blue");
        assertThat(end.getUsage().getPromptTokens()).isBetween(4 * 64, 7 * 64);
        assertThat(end.getTranscriptsList())
                .singleElement()
                .extracting(Transcript::getText)
                .isEqualTo(Samples.heard(
                        client, Parts.recording(Path.of(System.getProperty("segue.root"), "examples/question.wav"))));
    }

    private Transcript transcribe(Recording.Builder recording) {
        return client.generate(
                        GenerateRequest.newBuilder().setTranscribe(recording).build())
                .getTranscripts(0);
    }

    private static Path resource(String module, String name) {
        return Path.of(System.getProperty("segue.root"), module, "src/test/resources", name);
    }
}
