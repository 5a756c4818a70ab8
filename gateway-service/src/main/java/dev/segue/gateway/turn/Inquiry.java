package dev.segue.gateway.turn;

import dev.segue.v1.Addition;
import dev.segue.v1.Conversation;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Rewrite;
import dev.segue.v1.Role;
import dev.segue.v1.Transcript;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** What a turn is to answer, as it is heard and as filters rewrite it. Safe for any thread. */
final class Inquiry {
    private record Spot(int message, int part) {}

    private final boolean templated;
    private final List<Spot> recordings = new ArrayList<>();
    private final List<Transcript> transcripts = new ArrayList<>();
    private final List<Message.Builder> messages = new ArrayList<>();

    Inquiry(GenerateRequest request) {
        templated = request.hasPrompt();
        if (templated) {
            messages.add(Message.newBuilder().addParts(text(request.getPrompt())));
        }
        request.getConversation().getMessagesList().forEach(message -> messages.add(message.toBuilder()));
        for (int index = 0; index < messages.size(); index++) {
            Message.Builder message = messages.get(index);
            if (message.getRole() == Role.ROLE_UNSPECIFIED) {
                message.setRole(Role.ROLE_USER);
            }
            for (int part = 0; part < message.getPartsCount(); part++) {
                if (message.getParts(part).hasRecording()) {
                    recordings.add(new Spot(index, part));
                    message.setParts(part, text(""));
                }
            }
        }
    }

    /** Takes the next recording's words. */
    synchronized void heard(Transcript transcript) {
        Spot spot = recordings.get(transcripts.size());
        transcripts.add(transcript);
        messages.get(spot.message()).setParts(spot.part(), text(transcript.getText()));
    }

    /** As filters have left them. */
    synchronized List<Transcript> transcripts() {
        return IntStream.range(0, transcripts.size())
                .mapToObj(index -> {
                    Spot spot = recordings.get(index);
                    return Transcripts.reworded(
                            transcripts.get(index),
                            messages.get(spot.message()).getParts(spot.part()).getText());
                })
                .toList();
    }

    /** With words in place of recordings. */
    synchronized Conversation conversation() {
        Conversation.Builder conversation = Conversation.newBuilder();
        messages.forEach(conversation::addMessages);
        return conversation.build();
    }

    /** The request with this as its input. */
    synchronized GenerateRequest in(GenerateRequest request) {
        return (templated
                        ? request.toBuilder()
                                .setPrompt(messages.getFirst().getParts(0).getText())
                        : request.toBuilder().setConversation(conversation()))
                .build();
    }

    /** Fails on one that names no text, since ignoring it would let through what the filter meant to remove. */
    synchronized void rewrite(Rewrite rewrite) {
        Message.Builder message = isIndex(rewrite.getMessage(), messages.size())
                ? messages.get(rewrite.getMessage())
                : Message.newBuilder();
        if (rewrite.hasPart()
                && isIndex(rewrite.getPart(), message.getPartsCount())
                && message.getParts(rewrite.getPart()).hasText()) {
            message.setParts(rewrite.getPart(), text(rewrite.getText()));
        } else if (rewrite.hasToolCall() && isIndex(rewrite.getToolCall(), message.getToolCallsCount())) {
            message.getToolCallsBuilder(rewrite.getToolCall()).setArguments(rewrite.getText());
        } else {
            throw Consultation.fault("a rewrite that names no text part or tool call of the conversation");
        }
    }

    synchronized void add(List<Addition> additions) {
        for (Addition addition : additions) {
            if (!isIndex(addition.getBefore(), messages.size() + 1)
                    || addition.getRole() == Role.ROLE_TOOL
                    || addition.getRole() == Role.UNRECOGNIZED) {
                throw Consultation.fault(
                        "an addition that stands outside the conversation, or has a role that it cannot");
            }
        }
        if (templated || additions.isEmpty()) {
            return;
        }
        Set<Object> given = Collections.newSetFromMap(new IdentityHashMap<>());
        given.addAll(messages);
        // From the last, so that each one's place still means what the filter saw.
        additions.stream()
                .sorted(Comparator.comparingInt(Addition::getBefore))
                .toList()
                .reversed()
                .forEach(this::insert);
        for (int index = messages.size() - 1; index > 0; index--) {
            Message.Builder earlier = messages.get(index - 1);
            Message.Builder later = messages.get(index);
            if (earlier.getRole() == later.getRole() && !(given.contains(earlier) && given.contains(later))) {
                join(index);
            }
        }
    }

    /** Makes a message part of the one before it. */
    private void join(int index) {
        int partsBefore = messages.get(index - 1).getPartsCount();
        messages.get(index - 1).mergeFrom(messages.remove(index).build());
        recordings.replaceAll(spot -> spot.message() < index
                ? spot
                : new Spot(spot.message() - 1, spot.part() + (spot.message() == index ? partsBefore : 0)));
    }

    private void insert(Addition addition) {
        int before = addition.getBefore();
        Role role = addition.getRole() == Role.ROLE_UNSPECIFIED ? Role.ROLE_USER : addition.getRole();
        messages.add(before, Message.newBuilder().setRole(role).addParts(text(addition.getText())));
        recordings.replaceAll(spot -> spot.message() >= before ? new Spot(spot.message() + 1, spot.part()) : spot);
    }

    private static boolean isIndex(int index, int size) {
        return index >= 0 && index < size;
    }

    private static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }
}
