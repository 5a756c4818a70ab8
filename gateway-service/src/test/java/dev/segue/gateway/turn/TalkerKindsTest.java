package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Requests.askAloud;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Gate;
import dev.segue.v1.Abilities;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.Voice;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the gateway makes of each thing that a talker says of itself. */
class TalkerKindsTest {
    private static final String TEXT = "Oh wonders never cease here. They go on.";

    @Test
    void wordsThatATalkerDoesNotTimeAreEstimatedWithinItsSpeech() {
        try (var mesh = mesh(1, Abilities.newBuilder().addVoices("a"))) {
            End end = mesh.start(askAloud(text(TEXT))).whole().getEnd();

            assertThat(end.getAudio().getWordsList())
                    .extracting(SpokenWord::getText)
                    .containsExactly(TEXT.split(" "));
            assertThat(end.getAudio().getWordsList())
                    .isSortedAccordingTo(Comparator.comparingDouble(SpokenWord::getStartS));
            assertThat(end.getAudio().getWordsList().getLast().getEndS())
                    .isBetween(1.5, end.getAudioMetadata().getDurationS());
            assertThat(end.getAudioMetadata().getPcmFrames()).isEqualTo(8 * FakeTalker.WORD_FRAMES);
        }
    }

    @Test
    void aTalkerThatCannotResumeSaysThePhraseAgainAndNoWordIsReportedTwice() {
        try (var mesh = mesh(2, Abilities.newBuilder().addVoices("a"))) {
            ByteString undisturbed =
                    mesh.start(askAloud(text(TEXT))).whole().getEnd().getAudio().getPcm();
            Gate gate = mesh.stages.talker.holdAfter(2);
            ReplyStream reply = mesh.start(askAloud(text(TEXT)));
            ByteString heard = Stream.generate(reply::next)
                    .filter(GenerateResponse::hasAudio)
                    .findFirst()
                    .orElseThrow()
                    .getAudio()
                    .getPcm();
            gate.awaitReached();
            mesh.stages.killBusy(StageRole.TALKER);
            End rest = reply.whole().getEnd();

            assertThat(rest.getAudio().getPcm()).isEqualTo(undisturbed);
            assertThat(rest.getAudioMetadata().getPcmFrames()).isEqualTo((heard.size() + undisturbed.size()) / 2);
            assertThat(rest.getAudio().getWordsList())
                    .extracting(SpokenWord::getText)
                    .containsExactly(TEXT.substring(3).split(" "));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''    | Tengo 21 manzanas en la cocina de mi casa. | es | 21
            alloy | Je voudrais 21 pommes pour ce soir.        | fr | 21
            ''    | There are 21 apples in the kitchen.        | en | twenty
            ''    | Los Angeles has 21 of the best beaches.    | en | twenty
            ''    | 21.                                        | en | twenty
            en    | Tengo 21 manzanas en la cocina de mi casa. | en | twenty
            """)
    void theLanguageOfAReplyPicksItsVoiceUnlessOneIsNamed(String asked, String reply, String voice, String number) {
        Abilities.Builder abilities = Abilities.newBuilder().setTimesWords(true);
        List.of("en", "es", "fr")
                .forEach(language -> abilities.addVoices(language).putVoiceLanguages(language, language));
        try (var mesh = mesh(1, abilities)) {
            for (GenerateRequest.Builder request :
                    List.of(askAloud(text(reply)), GenerateRequest.newBuilder().setSay(reply))) {
                mesh.stages.talker.phrases().clear();
                End end = mesh.start(request.setVoice(Voice.newBuilder().setName(asked)))
                        .whole()
                        .getEnd();

                assertThat(end.getText()).isEqualTo(request.hasSay() ? "" : reply);
                assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo(voice);
                assertThat(mesh.stages.talker.phrases())
                        .flatMap(Phrase::getWordsList)
                        .anyMatch(word -> word.startsWith(number));
            }
        }
    }

    private static ClockedPipeline mesh(int replicas, Abilities.Builder talker) {
        var stages = new FakeStages(FakeStages.YAML, replicas);
        stages.talker.changeAbilities(talker.build());
        return new ClockedPipeline(stages);
    }
}
