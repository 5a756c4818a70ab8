package dev.segue.text.prompt;

import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.Fill;
import dev.segue.v1.ImageView;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A conversation's images and recordings, numbered together, and what fills have brought for each so far. */
final class Places {
    private final ViewRules rules;

    /** Every image is here from the start, and a recording from its first view. */
    private final Map<Integer, List<ImageView>> views = new TreeMap<>();

    private final Map<Integer, String> transcripts = new HashMap<>();
    private int count;

    Places(Conversation conversation, ViewRules rules) {
        this.rules = rules;
        for (Message message : conversation.getMessagesList()) {
            for (Part part : message.getPartsList()) {
                if (part.hasImage()) {
                    views.put(count++, new ArrayList<>());
                } else if (part.hasRecording()) {
                    count++;
                }
            }
        }
    }

    /** Returns whether the fill says what a recording is to the template: words, or media. */
    boolean fill(Fill fill) {
        int place = fill.getPlace();
        if (place < 0 || place >= count || isComplete(place)) {
            throw refusal(place, "is not one that waits for a fill");
        }
        boolean undecided = !views.containsKey(place);
        if (undecided && fill.hasTranscript()) {
            transcripts.put(place, fill.getTranscript());
        } else if (fill.hasView()) {
            check(place, fill.getView(), views.getOrDefault(place, List.of()));
            views.computeIfAbsent(place, _ -> new ArrayList<>()).add(fill.getView());
        } else {
            throw refusal(
                    place, undecided ? "takes a transcript or views" : "takes views: this thinker has no encoder");
        }
        return undecided;
    }

    Optional<String> transcript(int place) {
        return Optional.ofNullable(transcripts.get(place));
    }

    boolean hasViews(int place) {
        return views.containsKey(place);
    }

    /** The views so far of each picture or sound, in the order in which they stand. */
    List<List<ImageView>> media() {
        return List.copyOf(views.values());
    }

    static boolean isWhole(List<ImageView> medium) {
        return !medium.isEmpty() && medium.size() == medium.getFirst().getCount();
    }

    boolean isComplete() {
        return IntStream.range(0, count).allMatch(this::isComplete);
    }

    void requireComplete() {
        for (int place = 0; place < count; place++) {
            if (!isComplete(place)) {
                throw refusal(place, "was not filled before the input ended");
            }
        }
    }

    private boolean isComplete(int place) {
        return transcripts.containsKey(place) || isWhole(views.getOrDefault(place, List.of()));
    }

    private void check(int place, ImageView view, List<ImageView> known) {
        if (view.getIndex() != known.size()
                || view.getIndex() >= view.getCount()
                || (!known.isEmpty() && view.getCount() != known.getFirst().getCount())
                || view.getKey().isEmpty()) {
            throw refusal(place, "needs view " + known.size() + " next, with a key and the same count as the others");
        }
        rules.fault(view).ifPresent(fault -> {
            throw refusal(place, fault);
        });
    }

    private static SegueException refusal(int place, String fault) {
        return SegueException.invalid("fill", "Place " + Integer.toUnsignedString(place) + " " + fault + ".");
    }
}
