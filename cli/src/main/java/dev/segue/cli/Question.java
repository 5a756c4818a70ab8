package dev.segue.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.client.Parts;
import dev.segue.client.Requests;
import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Sampling;
import dev.segue.v1.Voice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code segue ask} is asked, from its arguments. */
final class Question {
    /** The mesh has its own, lower limits. This one only keeps a wrong file from filling the heap. */
    private static final int MAX_FILE_BYTES = 256 << 20;

    private static final String ABOUT_AN_IMAGE = "Describe this image.";

    private static final String ABOUT_A_VIDEO = "Describe this video.";

    private enum Detail {
        AUTO,
        LOW,
        HIGH
    }

    @Parameters(paramLabel = "TEXT", description = "The question; - reads it from standard input.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--image", paramLabel = "FILE", description = "A picture to ask about. May be repeated.")
    private List<Path> images = new ArrayList<>();

    @Option(names = "--video", paramLabel = "FILE", description = "A video to ask about.")
    private @Nullable Path video;

    @Option(names = "--audio", paramLabel = "FILE", description = "A recording of the question.")
    private @Nullable Path audio;

    @Option(names = "--speak", paramLabel = "OUT.wav", description = "Also speak the reply, into a 24 kHz mono WAV.")
    private @Nullable Path speak;

    @Option(names = "--voice", paramLabel = "NAME", description = "With --speak. Default: the pipeline's first.")
    private String voice = "";

    @Option(
            names = "--pipeline",
            paramLabel = "NAME",
            description = "One of deploy.yaml's pipelines. Default: the first.")
    private String pipeline = "";

    @Option(names = "--system", paramLabel = "TEXT", description = "Instructions for the model.")
    private String system = "";

    @Option(names = "--detail", paramLabel = "auto|low|high", description = "How closely to look at pictures.")
    private Detail detail = Detail.AUTO;

    @Option(names = "--temperature", paramLabel = "T", description = "0 to 2. Default: 0.7.")
    private @Nullable Float temperature;

    @Option(names = "--max-tokens", paramLabel = "N", description = "The reply's token cap. Default: 512.")
    private @Nullable Integer maxTokens;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds the sampler and the voice. Default: random.")
    private @Nullable Long seed;

    /** Reads the files, so that a wrong one is reported before any mesh is started. */
    GenerateRequest toRequest(InputStream stdin) {
        List<Part> parts = new ArrayList<>();
        ImageDetail look = switch (detail) {
            case AUTO -> ImageDetail.IMAGE_DETAIL_UNSPECIFIED;
            case LOW -> ImageDetail.IMAGE_DETAIL_LOW;
            case HIGH -> ImageDetail.IMAGE_DETAIL_HIGH;
        };
        images.forEach(image -> parts.add(Parts.image(read(image), look)));
        if (video != null) {
            parts.add(Parts.video(read(video)));
        }
        if (audio != null) {
            parts.add(Parts.recording(read(audio)));
        }
        String text = words.equals(List.of("-"))
                ? new String(read(stdin, "standard input"), UTF_8).strip()
                : String.join(" ", words);
        if (!text.isBlank()) {
            parts.add(Parts.text(text));
        } else if (parts.isEmpty()) {
            throw CommandException.badInput("There is nothing to ask. Give TEXT, --audio FILE or --image FILE.");
        } else if (audio == null) {
            parts.add(Parts.text(video == null ? ABOUT_AN_IMAGE : ABOUT_A_VIDEO));
        }
        Message question = Requests.user(parts.toArray(Part[]::new));
        GenerateRequest.Builder request =
                system.isEmpty() ? Requests.chat(question) : Requests.chat(Requests.system(system), question);
        if (speak != null) {
            request.setVoice(Voice.newBuilder().setName(voice));
        } else if (!voice.isEmpty()) {
            throw CommandException.badInput("--voice needs --speak OUT.wav.");
        }
        return request.setModel(pipeline).setSampling(sampling()).build();
    }

    Optional<Path> speechFile() {
        return Optional.ofNullable(speak);
    }

    Set<StageRole> roles() {
        Set<StageRole> roles = EnumSet.of(StageRole.THINKER);
        if (!images.isEmpty() || video != null) {
            roles.add(StageRole.VISION);
        }
        if (audio != null || video != null) {
            roles.add(StageRole.TRANSCRIBER);
        }
        if (speak != null) {
            roles.add(StageRole.TALKER);
        }
        return roles;
    }

    private Sampling sampling() {
        Sampling.Builder sampling = Sampling.newBuilder();
        if (temperature != null) {
            sampling.setTemperature(temperature);
        }
        if (maxTokens != null) {
            if (maxTokens < 1) {
                throw CommandException.badInput("--max-tokens must be at least 1.");
            }
            sampling.setMaxNewTokens(maxTokens);
        }
        if (seed != null) {
            sampling.setSeed(seed);
        }
        return sampling.build();
    }

    private byte[] read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            if (speak != null && Files.exists(speak) && Files.isSameFile(speak, file)) {
                throw CommandException.badInput("--speak would overwrite the input " + file + ". Name another file.");
            }
            return read(in, file.toString());
        } catch (IOException e) {
            throw new CommandException(ExitCode.BAD_INPUT, "Cannot read " + file, e);
        }
    }

    private static byte[] read(InputStream in, String name) {
        byte[] bytes;
        try {
            bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        } catch (IOException e) {
            throw new CommandException(ExitCode.BAD_INPUT, "Cannot read " + name, e);
        }
        if (bytes.length == 0) {
            throw CommandException.badInput(name + " is empty.");
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw CommandException.badInput(name + " is over " + ByteSizes.format(MAX_FILE_BYTES) + ".");
        }
        return bytes;
    }
}
