package dev.segue.deployment.yaml;

import dev.segue.deployment.DeploymentException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Where a deployment's YAML comes from. It is read as a tree of nodes, so no tag in it can construct an object.
 *
 * @param name what messages call it
 * @param baseDir where its relative paths start
 * @param homes says where in the file a key belongs, if it belongs anywhere
 */
public record Source(String name, Path baseDir, Function<String, Optional<String>> homes) {
    private static final int MAX_BYTES = 1 << 20;

    /** Reads UTF-8, or UTF-16 with a byte-order mark. */
    public static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new DeploymentException(file + " is too large: over 1 MiB.");
            }
            try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
                return reader.readAllAsString();
            }
        } catch (NoSuchFileException e) {
            throw new DeploymentException("The config file " + file + " does not exist.", e);
        } catch (AccessDeniedException e) {
            throw new DeploymentException("Cannot read " + file + ": permission denied.", e);
        } catch (CharacterCodingException e) {
            throw new DeploymentException(file + " is not UTF-8 text. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw new DeploymentException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** {@code needs} is what an empty file lacks. */
    public Section parse(String yaml, String needs) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        Node root;
        try {
            StreamReader reader = new StreamReader(new StringReader(yaml));
            root = new Composer(new ParserImpl(reader, options), new Resolver(), options).getSingleNode();
        } catch (MarkedYAMLException e) {
            String context = e.getContext() == null ? "" : e.getContext() + ", ";
            throw new DeploymentException(
                    place(e.getProblemMark()) + ": this is not valid YAML: " + context + e.getProblem(), e);
        } catch (YAMLException e) {
            throw new DeploymentException(name + ": this is not valid YAML: " + e.getMessage(), e);
        }
        if (root == null) {
            throw new DeploymentException(name + " is empty. It needs " + needs + ".");
        }
        return new Value(this, "the file", root).asSecret().section();
    }

    String place(@Nullable Mark mark) {
        return mark == null ? name : name + ", line " + (mark.getLine() + 1);
    }
}
