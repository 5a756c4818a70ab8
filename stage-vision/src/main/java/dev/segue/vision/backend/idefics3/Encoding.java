package dev.segue.vision.backend.idefics3;

import dev.segue.models.onnx.RunControl;
import dev.segue.v1.ImageView;
import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Stop;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The work on one picture, which all the calls that want it share. */
final class Encoding {
    private final String key;
    private final ImageFile file;
    private final Function<Picture, Optional<Layout>> closerLook;
    private final RunControl control = new RunControl();
    private final Map<Integer, ImageView> done = new ConcurrentHashMap<>();
    private Layout layout;
    private @Nullable Picture canvas;

    /**
     * @param key stands for the model, the file's content and all that decides the layout
     * @param closerLook is shown the first layout's canvas, and may give a better one
     */
    Encoding(String key, ImageFile file, Layout first, Function<Picture, Optional<Layout>> closerLook) {
        this.key = key;
        this.file = file;
        this.layout = first;
        this.closerLook = closerLook;
    }

    String key() {
        return key;
    }

    String viewKey(int index) {
        return key + "-" + index;
    }

    /** The view, if it has been made. This never waits. */
    Optional<ImageView> finished(int index) {
        return Optional.ofNullable(done.get(index));
    }

    /** Makes a view, on the compute thread. The picture is decoded for the first. */
    synchronized ImageView make(int index, ViewEncoder encoder) {
        Stop stop = control::terminated;
        stop.check();
        if (canvas == null) {
            Picture first = layout.canvas(file, stop);
            Optional<Layout> better = closerLook.apply(first);
            canvas = better.map(tiled -> tiled.canvas(file, stop)).orElse(first);
            layout = better.orElse(layout);
        }
        ImageView view = ImageView.newBuilder()
                .setIndex(index)
                .setCount(layout.views())
                .setKey(viewKey(index))
                .setBefore(layout.before(index))
                .setAfter(layout.after(index))
                .setTokens(encoder.tokens())
                .setEmbeddings(encoder.encode(layout.view(canvas, index, stop), control))
                .build();
        done.put(index, view);
        return view;
    }

    /** Stops the work for good, and returns once it has stopped. */
    void abandon() {
        control.terminate();
        synchronized (this) {
            canvas = null;
        }
    }
}
