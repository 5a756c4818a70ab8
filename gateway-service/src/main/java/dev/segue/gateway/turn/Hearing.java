package dev.segue.gateway.turn;

import dev.segue.gateway.routing.StageCall;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Recording;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import dev.segue.v1.Transcript;
import dev.segue.v1.TranscriptSegment;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;

/** The transcriber's part of a turn: each recording becomes words, which {@code onHeard} gets with its index. */
record Hearing(Lane lane, ValidRequest request, TurnOptions options, ObjIntConsumer<Transcript> onHeard, Output output)
        implements Runnable {
    @Override
    public void run() {
        for (int index = 0; index < request.recordings().size(); index++) {
            onHeard.accept(transcribe(request.recordings().get(index).media()), index);
        }
        lane.done();
    }

    private boolean isWholeRequest() {
        return request.request().hasTranscribe();
    }

    private Transcript transcribe(Recording recording) {
        Transcript.Builder transcript = Transcript.newBuilder().setLanguage(recording.getLanguage());
        lane.call(StageMethod.TRANSCRIBE, call -> listen(call, recording, transcript), _ -> true);
        return transcript.setText(joined(transcript.getSegmentsList())).build();
    }

    /** A replica that takes over finds the same segments again, so those that were passed on are skipped. */
    private void listen(
            StageCall<TranscribeRequest, TranscribeResponse> call, Recording recording, Transcript.Builder transcript) {
        call.hasWork(true);
        call.send(TranscribeRequest.newBuilder()
                .setStart(TranscribeStart.newBuilder()
                        .setRecording(recording)
                        .setTimestamps(options.timestamps())
                        .setDraft(options.draft())
                        .setHasty(options.goal() == TurnOptions.Goal.GLANCE))
                .build());
        call.endInput();
        int found = 0;
        for (Optional<TranscribeResponse> next = call.next(); next.isPresent(); next = call.next()) {
            TranscribeResponse message = next.get();
            if (message.hasDecoded()) {
                transcript.setDurationS(message.getDecoded().getDurationS());
                if (isWholeRequest()) {
                    output.accept();
                }
            } else if (message.hasSegment() && ++found > transcript.getSegmentsCount()) {
                add(message.getSegment(), transcript);
            }
        }
    }

    private void add(SegmentFound found, Transcript.Builder transcript) {
        transcript.setLanguage(found.getLanguage()).addSegments(found.getSegment());
        if (isWholeRequest()) {
            String text = found.getSegment().getText();
            output.heard(
                    0,
                    Transcript.newBuilder()
                            .setText(transcript.getSegmentsCount() == 1 ? text.stripLeading() : text)
                            .setLanguage(found.getLanguage())
                            .setDurationS(transcript.getDurationS())
                            .addSegments(found.getSegment())
                            .build());
        }
    }

    private static String joined(List<TranscriptSegment> segments) {
        return segments.stream()
                .map(TranscriptSegment::getText)
                .collect(Collectors.joining())
                .strip();
    }
}
