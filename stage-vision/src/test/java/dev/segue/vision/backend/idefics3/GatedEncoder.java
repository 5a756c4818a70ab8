package dev.segue.vision.backend.idefics3;

import com.google.protobuf.ByteString;
import dev.segue.models.onnx.RunControl;
import dev.segue.vision.image.Picture;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Finishes a view only when the test allows it. Its embeddings are the colour at the view's centre, and padding. */
final class GatedEncoder implements ViewEncoder {
    static final int VIEW_BYTES = 1000;

    final AtomicInteger begun = new AtomicInteger();
    volatile boolean running;

    private final Semaphore allowed = new Semaphore(0);
    private final BlockingQueue<RunControl> runs = new LinkedBlockingQueue<>();

    void allow(int views) {
        allowed.release(views);
    }

    RunControl awaitRun() throws InterruptedException {
        return runs.take();
    }

    @Override
    public ByteString encode(Picture view, RunControl control) {
        running = true;
        begun.incrementAndGet();
        runs.add(control);
        try {
            // Like the real graph, it looks for termination between steps.
            while (!allowed.tryAcquire(5, TimeUnit.MILLISECONDS)) {
                if (control.terminated()) {
                    throw new CancellationException();
                }
            }
            byte[] embeddings = new byte[VIEW_BYTES];
            for (int channel = 0; channel < 3; channel++) {
                embeddings[channel] =
                        (byte) view.sample(view.size().width() / 2, view.size().height() / 2, channel);
            }
            return ByteString.copyFrom(embeddings);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        } finally {
            running = false;
        }
    }

    @Override
    public int tokens() {
        return 1;
    }

    @Override
    public void close() {}
}
