package dev.segue.gateway.session;

import dev.segue.v1.Image;
import dev.segue.v1.Item;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One item of a history, which changes as it is heard, written or cut. */
final class Entry {
    private final double addedS;
    private Item item;
    private boolean silence;
    private @Nullable Voiced voiced;

    Entry(Item item, double addedS) {
        this.item = item;
        this.addedS = addedS;
    }

    /** From the session's start. */
    double addedS() {
        return addedS;
    }

    String id() {
        return item.getId();
    }

    Item item() {
        return item;
    }

    Message message() {
        return item.getMessage();
    }

    /** As the thinker reads it. An empty turn would be left out, and the assistant would seem to be in mid-reply. */
    Message prompt() {
        return silence ? HistoryWriter.text(Role.ROLE_USER, "(silence)") : message();
    }

    /** Says that it stands for a time in which the user said nothing. */
    void markSilence() {
        silence = true;
    }

    String text() {
        return message().getPartsList().stream().map(Part::getText).collect(Collectors.joining());
    }

    Role role() {
        return message().getRole();
    }

    boolean isSpoken() {
        return item.getSpokenPartsCount() > 0;
    }

    List<Image> images() {
        return message().getPartsList().stream()
                .filter(Part::hasImage)
                .map(Part::getImage)
                .toList();
    }

    boolean isImageAlone() {
        return role() == Role.ROLE_USER
                && message().getPartsCount() == 1
                && message().getParts(0).hasImage();
    }

    /** The item as events tell of it: without the media that the client has just sent. */
    Item outline() {
        Item.Builder outline = item.toBuilder();
        for (Part.Builder part : outline.getMessageBuilder().getPartsBuilderList()) {
            if (part.hasImage()) {
                part.getImageBuilder().clearData();
            } else if (part.hasRecording()) {
                part.setText("");
            }
        }
        return outline.build();
    }

    void change(Consumer<Item.Builder> change) {
        Item.Builder builder = item.toBuilder();
        change.accept(builder);
        item = builder.build();
    }

    void setText(int part, String text) {
        change(builder -> builder.getMessageBuilder().getPartsBuilder(part).setText(text));
    }

    /** Takes a filter's version. A later cut must not bring the old words back, so their times are forgotten. */
    void rewrite(Message message) {
        if (item.getStatus() != ItemStatus.ITEM_STATUS_IN_PROGRESS && !message.equals(message())) {
            change(builder -> builder.setMessage(message));
            voiced = null;
        }
    }

    /** Present for a reply that the session spoke. */
    Optional<Voiced> voiced() {
        return Optional.ofNullable(voiced);
    }

    void voice(Voiced speech) {
        voiced = speech;
    }
}
