package dev.segue.gateway.turn;

import com.google.common.base.CharMatcher;
import dev.segue.v1.Transcript;
import dev.segue.v1.TranscriptSegment;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads and changes transcripts. */
public final class Transcripts {
    private static final CharMatcher CLOSING = CharMatcher.anyOf(".…?!-–—。？！ ");
    private static final Set<String> UNSPACED_LANGUAGES = Set.of("zh", "yue", "ja", "th", "lo", "my", "km");

    private Transcripts() {}

    /** The text without what closes it. A transcriber closes every piece, though the sentence may go on in the next. */
    public static String unclosed(String text) {
        return CLOSING.trimTrailingFrom(text);
    }

    /** How likely it is that a sentence ends where the transcript does, if the transcriber has said. */
    public static OptionalDouble closure(Transcript heard) {
        List<TranscriptSegment> segments = heard.getSegmentsList();
        return !segments.isEmpty() && segments.getLast().hasSentenceEndProb()
                ? OptionalDouble.of(segments.getLast().getSentenceEndProb())
                : OptionalDouble.empty();
    }

    /** From 0 to 1, how sure the transcriber is both of the last word and that it ends a sentence; 0 if it has not said. */
    public static double wholeness(Transcript heard) {
        List<TranscriptSegment> segments = heard.getSegmentsList();
        return segments.isEmpty()
                ? 0
                : Math.min(
                        segments.getLast().getLastWordProb(), segments.getLast().getSentenceEndProb());
    }

    /** The text of a hasty transcript, without the doubtful words at which the transcriber broke off. */
    public static String withoutDoubts(Transcript heard) {
        if (heard.getSegmentsList().stream().noneMatch(Transcripts::endsInDoubt)) {
            return heard.getText();
        }
        return heard.getSegmentsList().stream()
                .map(segment ->
                        endsInDoubt(segment) ? segment.getText().replaceFirst("\\s*\\S*$", "") : segment.getText())
                .collect(Collectors.joining());
    }

    /** The transcript of two pieces of audio, one after the other. It begins with the first one's {@link #unclosed} text. */
    public static Transcript joined(Transcript first, Transcript next) {
        Transcript.Builder both = first.toBuilder().setDurationS(first.getDurationS() + next.getDurationS());
        if (first.getText().isEmpty()) {
            both.setLanguage(next.getLanguage());
        }
        if (next.getText().isEmpty()) {
            return both.build();
        }
        if (Character.isLowerCase(next.getText().codePointAt(0)) && first.getSegmentsCount() > 0) {
            TranscriptSegment.Builder last =
                    both.setText(unclosed(first.getText())).getSegmentsBuilder(first.getSegmentsCount() - 1);
            last.setText(unclosed(last.getText()));
        }
        String space = first.getText().isEmpty() || UNSPACED_LANGUAGES.contains(next.getLanguage()) ? "" : " ";
        next.getSegmentsList()
                .forEach(segment -> both.addSegments(segment.toBuilder()
                        .setStartS(first.getDurationS() + segment.getStartS())
                        .setEndS(first.getDurationS() + segment.getEndS())));
        return both.setText(both.getText() + space + next.getText()).build();
    }

    /** Segments and their tokens would give away what a filter has removed, so they go if the words differ. */
    public static Transcript reworded(Transcript heard, String text) {
        return text.equals(heard.getText())
                ? heard
                : heard.toBuilder().setText(text).clearSegments().build();
    }

    private static boolean endsInDoubt(TranscriptSegment segment) {
        return segment.hasLastWordProb() && segment.getLastWordProb() == 0;
    }
}
