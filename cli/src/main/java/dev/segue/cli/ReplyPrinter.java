package dev.segue.cli;

import dev.segue.proto.PlainJson;
import dev.segue.v1.End;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Transcript;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;

/** Prints a reply: what was heard and then the text as it comes, or one JSON object at the end. */
final class ReplyPrinter implements AutoCloseable {
    private final PrintWriter out;
    private final boolean json;
    private boolean heard;
    private boolean wrote;
    private boolean midLine;

    ReplyPrinter(PrintWriter out, boolean json) {
        this.out = out;
        this.json = json;
    }

    void print(GenerateResponse event) {
        if (json) {
            if (event.hasEnd()) {
                Map<String, Object> object = new LinkedHashMap<>(Map.of("request_id", event.getRequestId()));
                object.putAll(PlainJson.SET_FIELDS.of(
                        event.getEnd().toBuilder().clearAudio().build()));
                out.println(Printable.json(object));
            }
        } else if (event.hasHeard()) {
            printHeard(event.getHeard().getTranscript());
        } else if (event.hasText()) {
            printText(event.getText());
        } else if (event.hasEnd()) {
            printUnsent(event.getEnd());
        }
        if (out.checkError()) {
            throw new CommandException(ExitCode.FAILED, "Cannot write to standard output.");
        }
    }

    /** Ends the line, so that an error or the shell's prompt starts on its own. */
    @Override
    public void close() {
        if (midLine) {
            out.println();
        }
    }

    /** With {@code async_chunk: false} the end is the only event. */
    private void printUnsent(End end) {
        if (!heard && !wrote) {
            end.getTranscriptsList().forEach(this::printHeard);
        }
        if (!wrote) {
            printText(end.getText());
        }
    }

    private void printHeard(Transcript transcript) {
        heard = true;
        String words = transcript.getText().strip();
        out.println("Heard: " + (words.isEmpty() ? "(no speech)" : Printable.line(words)));
    }

    private void printText(String piece) {
        String text = Printable.text((wrote ? piece : piece.stripLeading()).replace("\r", ""));
        if (!text.isEmpty()) {
            wrote = true;
            midLine = !text.endsWith("\n");
            out.print(text);
        }
    }
}
