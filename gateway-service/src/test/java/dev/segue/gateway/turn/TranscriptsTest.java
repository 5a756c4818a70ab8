package dev.segue.gateway.turn;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.segue.v1.Transcript;
import dev.segue.v1.TranscriptSegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TranscriptsTest {
    /** A bar lies between segments, and a star follows one that ends in doubt. */
    @ParameterizedTest
    @CsvSource({"No wait.,No wait.", "No wai*,No", "Fire*,''", "Fire*| Okay.,' Okay.'", "Yes.| But I*,Yes. But"})
    void onlyDoubtfulWordsAreLeftOut(String segments, String plain) {
        Transcript.Builder heard = Transcript.newBuilder().setText(segments.replaceAll("[*|]", ""));
        for (String segment : Splitter.on('|').split(segments)) {
            heard.addSegments(TranscriptSegment.newBuilder()
                    .setText(segment.replace("*", ""))
                    .setLastWordProb(segment.endsWith("*") ? 0 : 0.4f));
        }

        assertThat(Transcripts.withoutDoubts(heard.build())).isEqualTo(plain);
    }
}
