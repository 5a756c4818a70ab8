package dev.segue.text.backend.llamaserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** The GPU's lines are made up in the form of the CPU's and of llama.cpp's messages; no GPU printed them. */
class PlacementTest {
    private static final String ON_CPU = """
            I   - CPU     : Example Processor @ 2.60GHz (24102 MiB, 24102 MiB free)
            I load_tensors:        CUDA0 model buffer size =     0.00 MiB
            I load_tensors:   CPU_Mapped model buffer size =   414.86 MiB
            """;
    private static final String ON_GPU = """
            I   - CUDA0   : NVIDIA L4 (22478 MiB, 22100 MiB free)
            I load_tensors: offloaded 33/33 layers to GPU
            I load_tensors:   CPU_Mapped model buffer size =    47.81 MiB
            I load_tensors:        CUDA0 model buffer size =   367.05 MiB
            """;

    @Test
    void reportsWhereTheModelIs() {
        assertThat(read(ON_CPU).confirm("cpu", "Example Processor")).isEqualTo("cpu");
        assertThat(read(ON_GPU).confirm("CUDA0", "nvidia l4")).isEqualTo("CUDA0 (NVIDIA L4)");
    }

    @Test
    void anyFallBackIsAnError() {
        assertThatThrownBy(() -> read(ON_CPU).confirm("CUDA0", null)).hasMessageContaining("in CPU_Mapped");
        assertThatThrownBy(() -> read(ON_GPU.replace("33/", "20/")).confirm("CUDA0", null))
                .hasMessageContaining("20/33");
        assertThatThrownBy(
                        () -> read(ON_GPU + "clip_ctx: CLIP using CPU backend").confirm("CUDA0", null))
                .hasMessageContaining("image encoder on CPU");
        assertThatThrownBy(() -> read(ON_GPU).confirm("cpu", null)).hasMessageContaining("CUDA0");
        assertThatThrownBy(() -> read(ON_GPU).confirm("CUDA0", "H100")).hasMessageContainingAll("H100", "NVIDIA L4");
        assertThatThrownBy(() -> read("").confirm("cpu", null)).hasMessageContaining("cannot be confirmed");
    }

    private static Placement read(String output) {
        Placement placement = new Placement(false);
        output.lines().forEach(placement::read);
        return placement;
    }

    @Test
    void anEncoderMustBeReportedAndOnTheDevice() {
        Placement placement = new Placement(true);
        ON_GPU.lines().forEach(placement::read);
        assertThatThrownBy(() -> placement.confirm("CUDA0", null))
                .hasMessageContaining("did not report where it put the image encoder");
        placement.read("mtmd_backends: using CPU backend");
        assertThatThrownBy(() -> placement.confirm("CUDA0", null)).hasMessageContaining("image encoder on CPU");
        placement.read("mtmd_backends: using CUDA0 backend");
        assertThat(placement.confirm("CUDA0", null)).startsWith("CUDA0");
    }
}
