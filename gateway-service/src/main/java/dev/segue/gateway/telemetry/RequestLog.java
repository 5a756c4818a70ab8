package dev.segue.gateway.telemetry;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.gateway.turn.TurnReport;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.StageTime;
import dev.segue.v1.Usage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Writes one line for each request: how it ended and where its time went, and nothing that was said. */
public final class RequestLog {
    private static final Logger log = LoggerFactory.getLogger(RequestLog.class);

    private RequestLog() {}

    public static void write(TurnReport report) {
        End end = report.end();
        LogLine line = new LogLine().with("request", report.id());
        if (report.options().origin() instanceof TurnOptions.Origin(String session, int turn)) {
            line.with("session", session).with("turn", turn);
        }
        line.with(report.attribution()).with("finish", report.finish());
        if (end.hasFailure()) {
            line.with(end.getFailure());
        }
        line.with("total_ms", report.elapsed().toMillis());
        report.voiceWait().ifPresent(wait -> line.with("voice_wait_ms", wait.toMillis()));
        if (end.hasUsage()) {
            Usage usage = end.getUsage();
            boolean cutShort = end.hasFailure() || end.getFinishReason() == FinishReason.FINISH_REASON_ABORT;
            line.with("prompt_tokens", usage.getPromptTokens());
            // A thinker that is stopped early may not have said.
            if (!cutShort || usage.getCachedTokens() > 0) {
                line.with("cached_tokens", usage.getCachedTokens());
            }
            line.with("completion_tokens", usage.getCompletionTokens());
        }
        for (StageTime time : end.getStageTimesList()) {
            // A request has one stage in each other role.
            String stage = time.getRole() + (time.getRole().equals(StageRole.FILTER.label()) ? time.getStageId() : "");
            line.with(stage + "_ms", Math.round(time.getComputeS() * 1000));
            if (time.getFailovers() > 0) {
                line.with(stage + "_failovers", time.getFailovers());
            }
        }
        line.writeTo(log.atLevel(report.isBackground() ? Level.DEBUG : Level.INFO));
    }
}
