package dev.segue.talker.planned;

import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Cores;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The talker's compute threads. Each runs a whole window by itself, so more threads serve more listeners at once and
 * never change a sample. While other stages need the host's cores, all work goes to the first few.
 */
public final class Vocoders implements AutoCloseable {
    private final List<ComputeQueue> queues;
    private final int[] jobs;
    private final Cores cores;

    public Vocoders(int threads, Cores cores) {
        this.queues = IntStream.range(0, threads)
                .mapToObj(lane -> new ComputeQueue("talker-" + lane))
                .toList();
        this.jobs = new int[threads];
        this.cores = cores;
    }

    /** As {@link ComputeQueue#run}, on the least busy thread. */
    <T> T run(Call<?, ?> call, Supplier<T> work) {
        int lane = enter();
        try {
            return queues.get(lane).run(call, work);
        } finally {
            leave(lane);
        }
    }

    @Override
    public void close() {
        queues.forEach(ComputeQueue::close);
    }

    private synchronized int enter() {
        int best = 0;
        for (int lane = 1; lane < Math.min(jobs.length, cores.threads()); lane++) {
            best = jobs[lane] < jobs[best] ? lane : best;
        }
        jobs[best]++;
        return best;
    }

    private synchronized void leave(int lane) {
        jobs[lane]--;
    }
}
