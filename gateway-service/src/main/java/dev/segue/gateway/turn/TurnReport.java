package dev.segue.gateway.turn;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.pacing.Playback;
import dev.segue.v1.End;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How a request went, for logs, metrics and traces. It holds nothing that the caller wrote or was told, but the ids.
 *
 * @param end the finish reason, failure code, usage and stage times
 * @param silences the wait for the first audio, and then each stall of a listener who began at once. Empty if nothing
 *     was spoken
 * @param lead the audio delivered and not yet played when the request ended
 * @param dropped whether it was work ahead that proved not to be wanted
 */
public record TurnReport(
        String id,
        Attribution attribution,
        TurnOptions options,
        End end,
        Duration elapsed,
        List<Duration> silences,
        Duration lead,
        boolean dropped) {

    TurnReport asDropped() {
        return new TurnReport(id, attribution, options, end, elapsed, silences, lead, true);
    }

    /** Whether no caller asked for it. */
    public boolean isBackground() {
        return dropped || options.playback() == Playback.BACKGROUND;
    }

    /** Such as {@code stop}. */
    public String finish() {
        return dropped ? "dropped" : label(end.getFinishReason(), "FINISH_REASON_");
    }

    /** Such as {@code timeout}. */
    public Optional<String> failure() {
        return end.hasFailure() ? Optional.of(label(end.getFailure().getCode(), "FAILURE_CODE_")) : Optional.empty();
    }

    /** How long a listener had to wait so as never to run out. */
    public Optional<Duration> voiceWait() {
        return silences.stream().reduce(Duration::plus);
    }

    private static String label(Enum<?> value, String prefix) {
        return value.name().replace(prefix, "").toLowerCase(Locale.ROOT);
    }
}
