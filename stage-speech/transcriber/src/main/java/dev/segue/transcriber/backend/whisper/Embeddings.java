package dev.segue.transcriber.backend.whisper;

import dev.segue.models.ModelException;
import dev.segue.models.Safetensors;
import dev.segue.models.Tensor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The decoder's token and position tables, read from disk a row at a time. A step needs two rows, and inside the graph
 * the tables would take more memory than all the decoder's other weights.
 *
 * <p>The file holds the token rows and then the position rows, as the big-endian float16 in which Whisper was trained.
 */
final class Embeddings implements AutoCloseable {
    private final WhisperConfig config;
    private final Path path;
    private final RandomAccessFile file;

    Embeddings(WhisperConfig config, Path path) {
        this.config = config;
        this.path = path;
        try {
            file = new RandomAccessFile(path.toFile(), "r");
        } catch (IOException e) {
            throw ModelException.storage(path, e);
        }
    }

    static void write(WhisperConfig config, Safetensors weights, Path path) throws IOException {
        int width = config.width();
        List<Tensor> tables = List.of(
                weights.tensor(WhisperGraphs.TOKEN_TABLE + ".weight").expect(config.vocabularySize(), width),
                weights.tensor("model.decoder.embed_positions.weight").expect(config.textPositions(), width));
        float[] values = new float[width];
        ByteBuffer row = ByteBuffer.allocate(width * Short.BYTES);
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
            for (Tensor table : tables) {
                for (long first = 0; first < table.elements(); first += width) {
                    table.read(first, values, width);
                    for (int i = 0; i < width; i++) {
                        row.putShort(i * Short.BYTES, Float.floatToFloat16(values[i]));
                    }
                    out.write(row.array());
                }
            }
        }
    }

    /** One row for each token, the first of which stands at {@code firstPosition}. */
    synchronized float[] embed(int[] tokens, int firstPosition) {
        float[] rows = new float[tokens.length * config.width()];
        for (int i = 0; i < tokens.length; i++) {
            addRow(tokens[i], rows, i * config.width());
            addRow(config.vocabularySize() + firstPosition + i, rows, i * config.width());
        }
        return rows;
    }

    private void addRow(int index, float[] target, int offset) {
        ByteBuffer row = ByteBuffer.allocate(config.width() * Short.BYTES);
        try {
            file.seek((long) index * row.capacity());
            file.readFully(row.array());
        } catch (IOException e) {
            throw ModelException.storage(path, e);
        }
        for (int i = 0; i < config.width(); i++) {
            target[offset + i] += Float.float16ToFloat(row.getShort());
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw ModelException.storage(path, e);
        }
    }
}
