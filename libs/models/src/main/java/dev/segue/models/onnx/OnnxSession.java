package dev.segue.models.onnx;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtProvider;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.OrtSession.SessionOptions;
import dev.segue.models.ModelException;
import dev.segue.models.ModelException.Reason;
import dev.segue.models.OnnxLibrary;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A graph loaded into ONNX Runtime, on the device that was asked for or not at all. */
public final class OnnxSession implements AutoCloseable {
    /** Further options for one graph. */
    @FunctionalInterface
    public interface Tuning {
        void apply(SessionOptions options) throws OrtException;
    }

    private final OrtSession session;

    private OnnxSession(OrtSession session) {
        this.session = session;
    }

    /** {@code device} is {@code cpu}, {@code cuda} or {@code cuda:N}. {@link #run}'s caller is one of {@code threads}. */
    public static OnnxSession open(Path model, int threads, String device) {
        return open(model, threads, device, _ -> {});
    }

    public static OnnxSession open(Path model, int threads, String device, Tuning tuning) {
        OrtEnvironment environment = environment();
        try (SessionOptions options = new SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            // Stages share cores, and a spinning pool slowed a neighbouring thinker from 22 tokens a second to 5.
            options.addConfigEntry("session.intra_op.allow_spinning", "0");
            place(options, device);
            tuning.apply(options);
            return new OnnxSession(environment.createSession(model.toString(), options));
        } catch (OrtException e) {
            throw new ModelException(
                    Reason.INVALID,
                    "ONNX Runtime cannot load %s on %s (%s). If the file is damaged, delete its folder and it will be prepared again."
                            .formatted(model, device, e.getMessage()),
                    e);
        }
    }

    /** For a graph whose inputs change shape from run to run. A plan of memory would be kept for every shape ever seen. */
    public static OnnxSession openForAnyShape(Path model, int threads, String device) {
        return open(model, threads, device, options -> options.setMemoryPatternOptimization(false));
    }

    /** Refuses a device that cannot be used, so that a stage can say so before it downloads anything. */
    public static void requireDevice(String device) {
        environment();
        try (SessionOptions options = new SessionOptions()) {
            place(options, device);
        }
    }

    /** A direct buffer is used in place, and any other is copied. The caller closes the tensor. */
    public static OnnxTensor tensor(FloatBuffer values, long... shape) {
        try {
            return OnnxTensor.createTensor(environment(), values, shape);
        } catch (OrtException e) {
            throw new IllegalArgumentException(e);
        }
    }

    public static OnnxTensor tensor(LongBuffer values, long... shape) {
        try {
            return OnnxTensor.createTensor(environment(), values, shape);
        } catch (OrtException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** The process's one environment. The first call loads the native library. */
    public static OrtEnvironment environment() {
        Telemetry.disable();
        OnnxLibrary.choose();
        try {
            return OrtEnvironment.getEnvironment();
        } catch (LinkageError e) {
            throw ModelException.missingNativeLibrary(
                    "onnxruntime",
                    "It needs glibc and libstdc++ on Linux, and a temporary folder that allows execution: set java.io.tmpdir to one.",
                    e);
        }
    }

    /**
     * Runs the graph on this thread, which should be a platform thread. The caller closes the result.
     *
     * @throws CancellationException if {@code control} was terminated before or during the run
     */
    public OrtSession.Result run(Map<String, OnnxTensor> inputs, RunControl control) {
        try {
            return session.run(inputs, control.begin());
        } catch (OrtException e) {
            if (control.terminated()) {
                throw new CancellationException();
            }
            throw new IllegalStateException("ONNX Runtime failed: " + e.getMessage(), e);
        } finally {
            control.end();
        }
    }

    /** As {@link #run}, for a graph whose outputs are all floats. It closes the inputs. */
    public List<float[]> runForFloats(Map<String, OnnxTensor> inputs, RunControl control) {
        try (OrtSession.Result result = run(inputs, control)) {
            List<float[]> outputs = new ArrayList<>();
            // The buffer is a copy on the heap.
            result.forEach(output -> outputs.add(
                    ((OnnxTensor) output.getValue()).getFloatBuffer().array()));
            return outputs;
        } finally {
            inputs.values().forEach(OnnxTensor::close);
        }
    }

    /** No run may be under way. */
    @Override
    public void close() {
        try {
            session.close();
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void place(SessionOptions options, String device) {
        if (device.equals("cpu")) {
            return;
        }
        if (!device.matches("cuda(:\\d{1,2})?")) {
            throw new ModelException(
                    Reason.DEVICE_UNAVAILABLE, "Unknown device '" + device + "'. Use cpu, cuda or cuda:N.");
        }
        if (!OrtEnvironment.getAvailableProviders().contains(OrtProvider.CUDA)) {
            throw noCuda("this build of ONNX Runtime has no CUDA provider", null);
        }
        try {
            options.addCUDA(device.equals("cuda") ? 0 : Integer.parseInt(device.substring("cuda:".length())));
        } catch (OrtException e) {
            throw noCuda(String.valueOf(e.getMessage()), e);
        }
    }

    private static ModelException noCuda(String why, @Nullable Throwable cause) {
        return new ModelException(
                Reason.DEVICE_UNAVAILABLE,
                "device: cuda is not available (%s), and Segue does not fall back to the CPU. Install CUDA 12 and cuDNN 9 and start the stage with `segue`, which gets ONNX Runtime's GPU build; or set device: cpu."
                        .formatted(why),
                cause);
    }
}
