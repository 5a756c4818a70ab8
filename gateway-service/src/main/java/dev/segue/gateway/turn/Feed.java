package dev.segue.gateway.turn;

import dev.segue.gateway.routing.Stopped;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one step of a turn hands to the next. It keeps every item, so that a replica which takes over can be given them
 * again; the request's own limits bound it. One follower at a time is told of items on the thread that adds them.
 */
final class Feed<T> {
    private record Follower<T>(Consumer<T> onItem, Runnable onEnd) {}

    private final List<T> items = new ArrayList<>();
    private @Nullable Follower<T> follower;
    private int openWriters;

    /** The feed ends when each of its writers has called {@link #end}. */
    Feed(int writers) {
        openWriters = writers;
    }

    synchronized void add(T item) {
        items.add(item);
        notifyAll();
        if (follower != null) {
            follower.onItem().accept(item);
        }
    }

    synchronized void end() {
        notifyAll();
        if (--openWriters == 0 && follower != null) {
            follower.onEnd().run();
        }
    }

    synchronized T get(int index) {
        return items.get(index);
    }

    /** Waits for an item; empty if the feed ends before it. Throws {@link Stopped} if the scope stops first. */
    Optional<T> await(int index, Scope scope) {
        try (Scope.Hook _ = scope.onStop(this::wake)) {
            synchronized (this) {
                while (index >= items.size() && openWriters > 0 && !scope.isStopped()) {
                    wait();
                }
                if (scope.isStopped()) {
                    throw new Stopped();
                }
                return index < items.size() ? Optional.of(items.get(index)) : Optional.empty();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Stopped();
        }
    }

    synchronized int size() {
        return items.size();
    }

    /** Runs {@code action} if there are no more than {@code done} items, with no item added meanwhile. */
    synchronized void ifCaughtUp(int done, Runnable action) {
        if (done >= items.size()) {
            action.run();
        }
    }

    /** Passes on the items from {@code first}, those that are here at once and later ones as they come. */
    synchronized Scope.Hook follow(int first, Consumer<T> onItem, Runnable onEnd) {
        items.subList(first, items.size()).forEach(onItem);
        if (openWriters == 0) {
            onEnd.run();
        }
        follower = new Follower<>(onItem, onEnd);
        return this::unfollow;
    }

    private synchronized void wake() {
        notifyAll();
    }

    private synchronized void unfollow() {
        follower = null;
    }
}
