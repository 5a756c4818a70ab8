package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Recording;
import dev.segue.v1.Role;
import java.util.OptionalInt;

/** Cheap keys that are equal between requests whose work a replica may have cached. A collision only costs a miss. */
final class Affinity {
    private static final int SAMPLED_BYTES = 4096;

    private Affinity() {}

    static OptionalInt of(StageRole role, ValidRequest valid) {
        return switch (role) {
            case VISION ->
                OptionalInt.of(sample(bytesOf(valid.encoded().getFirst().media())));
            case THINKER -> valid.request().hasPrompt() ? OptionalInt.empty() : OptionalInt.of(opening(valid));
            case TRANSCRIBER, TALKER, FILTER -> OptionalInt.empty();
        };
    }

    /** Every turn of a conversation begins with the same messages, up to the user's first part. */
    private static int opening(ValidRequest valid) {
        int key = 0;
        for (Message message : valid.request().getConversation().getMessagesList()) {
            for (Part part : message.getPartsList()) {
                key = 31 * key + sample(bytesOf(part));
                if (message.getRole() != Role.ROLE_SYSTEM) {
                    return key;
                }
            }
        }
        return key;
    }

    private static ByteString bytesOf(Part part) {
        return switch (part.getContentCase()) {
            case IMAGE -> part.getImage().getData();
            case RECORDING -> bytesOf(part.getRecording());
            case VIDEO -> part.getVideo().getData();
            case TEXT, CONTENT_NOT_SET -> part.getTextBytes();
        };
    }

    private static ByteString bytesOf(EncodeRequest medium) {
        if (medium.hasVideo()) {
            return medium.getVideo().getVideo().getData();
        }
        return medium.hasImage() ? medium.getImage().getData() : bytesOf(medium.getRecording());
    }

    private static ByteString bytesOf(Recording recording) {
        return recording.hasPcm() ? recording.getPcm().getData() : recording.getFile();
    }

    private static int sample(ByteString data) {
        return 31 * data.size()
                + data.substring(0, Math.min(data.size(), SAMPLED_BYTES)).hashCode();
    }
}
