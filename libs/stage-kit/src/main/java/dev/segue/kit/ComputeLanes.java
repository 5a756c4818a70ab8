package dev.segue.kit;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Several compute threads, each of which runs a whole job by itself. While other stages need the host's cores, all work
 * goes to the first few.
 */
public final class ComputeLanes implements AutoCloseable {
    private final List<ComputeQueue> queues;
    private final int[] jobs;
    private final Cores cores;

    public ComputeLanes(String name, int threads, Cores cores) {
        this.queues = IntStream.range(0, threads)
                .mapToObj(lane -> new ComputeQueue(name + "-" + lane))
                .toList();
        this.jobs = new int[threads];
        this.cores = cores;
    }

    /** As {@link ComputeQueue#run}, on the least busy thread. */
    public <T> T run(Call<?, ?> call, Supplier<T> work) {
        int lane = enter();
        try {
            return queues.get(lane).run(call, work);
        } finally {
            leave(lane);
        }
    }

    /** How many have no job. */
    public synchronized int idle() {
        return (int) Arrays.stream(jobs).filter(count -> count == 0).count();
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
