package dev.segue.talker.backend.openai;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.StageFacts;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineErrors;
import dev.segue.relay.EngineEvents;
import dev.segue.relay.EngineJson;
import dev.segue.relay.EngineRequest;
import dev.segue.relay.RemoteServer;
import dev.segue.talker.Synthesiser;
import dev.segue.v1.Abilities;
import dev.segue.v1.PhrasePlan;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Has a server say each phrase, which is fetched whole. The API gives no word times, and promises no two takes alike. */
final class RemoteTalker implements Synthesiser {
    /** About 80 s at 24 kHz, and several times any phrase at the slowest speed. */
    static final int MAX_FILE_BYTES = 4 << 20;

    private static final int MAX_PHRASE_S = MAX_FILE_BYTES / Pcm16.BYTES_PER_SAMPLE / RATE_HZ;
    private static final int WINDOW_BYTES = RATE_HZ * Pcm16.BYTES_PER_SAMPLE / 2;

    private final RemoteTalkerBackend backend;
    private final EngineClient client;
    private final ComputeQueue decoding = new ComputeQueue("talker-decoding");

    RemoteTalker(RemoteTalkerBackend backend, EngineClient client) {
        this.backend = backend;
        this.client = client;
        // Loads FFmpeg.
        var _ = samples(Wav.file(new byte[WINDOW_BYTES], RATE_HZ), () -> false);
    }

    @Override
    public StageFacts facts() {
        Abilities.Builder abilities = Abilities.newBuilder()
                .setModelFingerprint(backend.api().model())
                .addAllVoices(backend.voices());
        backend.voices().forEach(voice -> abilities.putVoiceLanguages(voice, backend.language()));
        return new StageFacts(RemoteServer.execution(backend.api()).build(), abilities.build(), 0);
    }

    @Override
    public Reading begin(Call<?, ?> call, Manner manner) {
        return phrase -> new Fetched(
                phrase.getIndex(),
                say(call, manner, String.join(" ", phrase.getWordsList()).strip()));
    }

    @Override
    public void close() {
        client.close();
        decoding.close();
    }

    /** A WAV is asked for because it states its rate, where servers' raw PCM differs. */
    private ByteString say(Call<?, ?> call, Manner manner, String text) {
        if (text.isEmpty()) {
            return ByteString.EMPTY;
        }
        JsonNode body = EngineJson.object()
                .put("model", backend.api().model())
                .put("input", text)
                .put("voice", manner.voice())
                .put("speed", manner.speed())
                .put("response_format", "wav");
        long begunNanos = System.nanoTime();
        byte[] file;
        try (EngineEvents answer =
                client.stream(EngineRequest.json("/audio/speech", body), MAX_FILE_BYTES, call, Duration.ZERO)) {
            file = answer.rest(MAX_FILE_BYTES + 1);
        } finally {
            call.addComputeNanos(System.nanoTime() - begunNanos);
        }
        if (file.length > MAX_FILE_BYTES) {
            throw EngineErrors.malformed("more than " + MAX_FILE_BYTES + " bytes for one phrase");
        }
        return decoding.run(call, () -> samples(file, call::isStopped));
    }

    private static ByteString samples(byte[] file, BooleanSupplier stopped) {
        try (AudioReader reader = AudioReader.ofFile(ByteBuffer.wrap(file), RATE_HZ, MAX_PHRASE_S, stopped)) {
            return ByteString.copyFrom(Stream.generate(reader::read)
                    .takeWhile(chunk -> chunk.length > 0)
                    .map(chunk -> ByteString.copyFrom(Pcm16.encode(chunk)))
                    .toList());
        } catch (BadAudioException e) {
            throw EngineErrors.malformed("speech that cannot be played (" + e.getMessage() + ")");
        }
    }

    private static final class Fetched implements Spoken {
        private final PhrasePlan plan;
        private ByteString rest;

        Fetched(int index, ByteString pcm) {
            plan = PhrasePlan.newBuilder()
                    .setIndex(index)
                    .setFrames(pcm.size() / Pcm16.BYTES_PER_SAMPLE)
                    .build();
            rest = pcm;
        }

        @Override
        public PhrasePlan plan() {
            return plan;
        }

        @Override
        public boolean hasNext() {
            return !rest.isEmpty();
        }

        @Override
        public ByteString next() {
            ByteString window = rest.substring(0, Math.min(WINDOW_BYTES, rest.size()));
            rest = rest.substring(window.size());
            return window;
        }
    }
}
