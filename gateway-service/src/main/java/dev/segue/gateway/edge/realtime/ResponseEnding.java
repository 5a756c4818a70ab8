package dev.segue.gateway.edge.realtime;

import dev.segue.v1.ReplyEnded;
import dev.segue.v1.StageTime;
import dev.segue.v1.Usage;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What {@code response.done} adds to a response: how it ended, its usage, and where its time went. */
final class ResponseEnding {
    private ResponseEnding() {}

    /** Writes into {@code response}, whose status stays if the reply ran to its end, and returns it. */
    static ObjectNode describe(ReplyEnded ended, ObjectNode response) {
        switch (ended.getFinishReason()) {
            case FINISH_REASON_ABORT ->
                status("cancelled", response)
                        .put("reason", ended.getInterrupted() ? "turn_detected" : "client_cancelled");
            case FINISH_REASON_LENGTH -> status("incomplete", response).put("reason", "max_output_tokens");
            case FINISH_REASON_CONTENT_FILTER -> status("incomplete", response).put("reason", "content_filter");
            case FINISH_REASON_ERROR -> status("failed", response).set("error", Outlet.error(ended.getFailure()));
            default -> {}
        }
        usage(ended.getUsage(), response.putObject("usage"));
        times(ended, response.putObject("segue"));
        return response;
    }

    static long millis(double seconds) {
        return Math.round(seconds * 1000);
    }

    private static ObjectNode status(String status, ObjectNode response) {
        return response.put("status", status).putObject("status_details").put("type", status);
    }

    private static void usage(Usage usage, ObjectNode json) {
        json.put("input_tokens", usage.getPromptTokens())
                .put("output_tokens", usage.getCompletionTokens())
                .put("total_tokens", usage.getPromptTokens() + usage.getCompletionTokens());
        json.putObject("input_token_details").put("cached_tokens", usage.getCachedTokens());
        json.putObject("output_token_details").put("text_tokens", usage.getCompletionTokens());
    }

    private static void times(ReplyEnded ended, ObjectNode json) {
        json.put("confirmed_ms", millis(ended.getConfirmedS())).putNull("voice_wait_ms");
        if (ended.hasVoiceWaitS()) {
            json.put("voice_wait_ms", millis(ended.getVoiceWaitS()));
        }
        ArrayNode stages = json.putArray("stages");
        for (StageTime time : ended.getStageTimesList()) {
            stages.addObject()
                    .put("role", time.getRole())
                    .put("start_ms", millis(time.getStartS()))
                    .put("end_ms", millis(time.getEndS()))
                    .put("queue_ms", millis(time.getQueueS()))
                    .put("compute_ms", millis(time.getComputeS()))
                    .put("failovers", time.getFailovers());
        }
    }
}
