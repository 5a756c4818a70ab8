package dev.segue.models.onnx;

/** How a linear layer keeps its weights and multiplies. */
public enum Precision {
    FLOAT32,

    /** Weights in int8 with a scale for each output; the input is quantised on each run, with one scale for it all. */
    INT8,

    /**
     * As {@link #INT8}, but each token of the input has its own scale, so that a few tokens with huge values do not
     * flatten the rest. It costs three more passes over the input.
     */
    INT8_PER_TOKEN,

    /** As {@link #INT8_PER_TOKEN}, with a range that is fixed too, so that a token's result never depends on the others. */
    INT8_ALONE;

    /** This precision on a CPU. Only the CPU has the int8 operator, so any other device gets float32. */
    public Precision on(String device) {
        return device.equals("cpu") ? this : FLOAT32;
    }
}
