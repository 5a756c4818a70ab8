package dev.segue.gateway.edge.openai;

import com.google.common.collect.Lists;
import dev.segue.v1.TranscriptSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Cuts a transcript into cues that fit a screen: two lines of 42 characters. */
final class Subtitles {
    record Caption(double startS, double endS, String text) {}

    private static final int LINE_CHARS = 42;
    private static final int LINES = 2;

    /** As many words as fit, or else as much of one, for scripts that have no spaces. */
    private static final Pattern LINE =
            Pattern.compile("\\S.{0,%d}(?= |$)|\\S{1,%d}".formatted(LINE_CHARS - 1, LINE_CHARS));

    private Subtitles() {}

    /** A segment's time is shared between its cues by their lengths. */
    static List<Caption> of(TranscriptSegment segment) {
        List<String> lines = LINE.matcher(segment.getText().strip().replaceAll("(?U)\\s+", " "))
                .results()
                .map(MatchResult::group)
                .toList();
        double secondsPerChar = (segment.getEndS() - segment.getStartS())
                / lines.stream().mapToInt(String::length).sum();
        List<Caption> captions = new ArrayList<>();
        double startS = segment.getStartS();
        for (List<String> cue : Lists.partition(lines, LINES)) {
            double endS = startS
                    + secondsPerChar * cue.stream().mapToInt(String::length).sum();
            captions.add(new Caption(startS, endS, String.join("\n", cue)));
            startS = endS;
        }
        return captions;
    }
}
