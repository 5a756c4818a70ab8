package dev.segue.models;

/** Which native libraries ONNX Runtime loads. */
public final class OnnxLibrary {
    /** Names a folder of them, in place of those in its jar. An image sets it, and the launcher does for a GPU. */
    public static final String VARIABLE = "SEGUE_ONNX_LIBRARY";

    private OnnxLibrary() {}

    /** Must come before ONNX Runtime's first use. */
    public static void choose() {
        String folder = System.getenv(VARIABLE);
        if (folder != null && !folder.isBlank()) {
            System.setProperty("onnxruntime.native.path", folder);
        }
    }
}
