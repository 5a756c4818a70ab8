package dev.segue.talker.backend.openai;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.proto.StageMethod;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineErrors;
import dev.segue.relay.EngineEvents;
import dev.segue.relay.EngineJson;
import dev.segue.relay.EngineRequest;
import dev.segue.relay.RemoteServer;
import dev.segue.v1.Abilities;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Has a server say each phrase. The contract gives a phrase's length before its audio, so each is fetched whole. */
final class RemoteTalker implements Stage<SpeakRequest, SpeakResponse> {
    /** About 80 s at 24 kHz, and several times any phrase at the slowest speed. */
    static final int MAX_FILE_BYTES = 4 << 20;

    private static final int RATE_HZ = 24_000;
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
    public StageMethod<SpeakRequest, SpeakResponse> method() {
        return StageMethod.SPEAK;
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
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        SpeakStart start = call.receive().getStart();
        long sentFrames = 0;
        for (Optional<SpeakRequest> next = call.next(); next.isPresent(); next = call.next()) {
            Phrase phrase = next.get().getPhrase();
            call.awaitCredit(sentFrames);
            ByteString pcm =
                    say(call, start, String.join(" ", phrase.getWordsList()).strip());
            call.send(SpeakResponse.newBuilder()
                    .setPlan(plan(phrase, pcm.size() / Pcm16.BYTES_PER_SAMPLE))
                    .build());
            for (long from = phrase.getSkipFrames() * Pcm16.BYTES_PER_SAMPLE; from < pcm.size(); from += WINDOW_BYTES) {
                ByteString window = pcm.substring((int) from, (int) Math.min(from + WINDOW_BYTES, pcm.size()));
                call.awaitCredit(sentFrames);
                call.send(SpeakResponse.newBuilder().setPcm(window).build());
                sentFrames += window.size() / Pcm16.BYTES_PER_SAMPLE;
            }
        }
    }

    @Override
    public void close() {
        client.close();
        decoding.close();
    }

    /** A WAV is asked for because it states its rate, where servers' raw PCM differs. */
    private ByteString say(Call<?, ?> call, SpeakStart start, String text) {
        if (text.isEmpty()) {
            return ByteString.EMPTY;
        }
        JsonNode body = EngineJson.object()
                .put("model", backend.api().model())
                .put("input", text)
                .put("voice", start.getVoice())
                .put("speed", start.getSpeed())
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

    /** The API gives no word times, so each word gets a share of the phrase that follows its length. */
    private static PhrasePlan plan(Phrase phrase, long frames) {
        PhrasePlan.Builder plan =
                PhrasePlan.newBuilder().setIndex(phrase.getIndex()).setFrames(frames);
        long allChars = phrase.getWordsList().stream()
                .mapToLong(word -> word.length() + 1)
                .sum();
        long chars = 0;
        for (String word : phrase.getWordsList()) {
            long start = frames * chars / allChars;
            chars += word.length() + 1;
            plan.addWordsBuilder().setStartFrame(start).setEndFrame(frames * chars / allChars);
        }
        return plan.build();
    }
}
