package dev.segue.gateway.edge.openai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.gateway.voices.UploadedVoice;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.v1.Abilities;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoiceRoutesTest {
    private static final String VOICES = "/v1/audio/voices";

    @TempDir
    private Path home;

    @Test
    void aVoiceOutlivesItsGatewayAndIsGoneOnceDeleted() throws IOException {
        String id;
        try (FakeMesh first = mesh(true, Map.of())) {
            Http.Answer made = upload(first, "my speech", "name", "Me <b>", "consent", "cons_1");
            assertThat(List.of(made.at("/object"), made.at("/name"))).containsExactly("audio.voice", "Me <b>");
            id = made.at("/id");
        }
        try (FakeMesh second = mesh(true, Map.of())) {
            Http http = new Http(second.httpPort());
            String speech = "{'input':'Hi.','response_format':'pcm','voice':{'id':'%s'}}".formatted(id);
            assertThat(http.get(VOICES).json().findValuesAsString("id")).containsExactly("own", id);
            assertThat(http.post("/v1/audio/speech", speech).response().body()).hasSize(2 * FakeTalker.WORD_FRAMES);
            assertThat(second.stages.talker.references()).containsExactly("my speech");

            assertThat(delete(http, id).at("/deleted")).isEqualTo("true");
            delete(http, id).assertRefused(404, "no such voice");
            http.post("/v1/audio/speech", speech).assertRefused(400, "no voice with that id");
            assertThat(stored()).isEmpty();
        }
    }

    @Test
    void aVoiceBelongsToItsKey() {
        var shelf = new VoiceShelf(Map.of("SEGUE_HOME", home.toString()));
        UploadedVoice voice = voice();
        shelf.add(
                "sales",
                voice,
                () -> assertThat(shelf.find("support", voice.id())).isEmpty());

        assertThat(shelf.find("support", voice.id())).isEmpty();
        assertThat(shelf.list("support")).isEmpty();
        assertThat(shelf.delete("support", voice.id())).isFalse();
        assertThat(shelf.find("sales", voice.id())).map(UploadedVoice::consent).hasValue("cons_1");
    }

    @Test
    void aKeyHasOnlySoManyVoices() {
        var shelf = new VoiceShelf(Map.of("SEGUE_HOME", home.toString()));
        IntStream.range(0, VoiceShelf.MAX_VOICES_PER_KEY).forEach(_ -> shelf.add("sales", voice(), () -> {}));
        assertThatThrownBy(() -> shelf.add("sales", voice(), () -> {})).hasMessageContaining("limit of 100 voices");
    }

    @Test
    void whatCannotBeUsedOrKeptIsRefusedAndLeavesNothing() throws IOException {
        try (FakeMesh mesh = mesh(true, Map.of())) {
            upload(mesh, "silence", "name", "a").assertRefused(400, "is silent");
            upload(mesh, "my speech").assertRefused(400, "needs a name");
        }
        try (FakeMesh mesh = mesh(false, Map.of())) {
            upload(mesh, "my speech", "name", "a").assertRefused(400, "cannot imitate");
        }
        try (FakeMesh mesh = mesh(true, Map.of(VoiceShelf.SWITCH, "off"))) {
            upload(mesh, "my speech", "name", "a").assertRefused(400, "nowhere to keep");
        }
        assertThat(stored()).isEmpty();
    }

    private static UploadedVoice voice() {
        return new UploadedVoice(
                RequestIds.fresh("voice_"), "Me", "cons_1", 1, () -> ByteString.copyFromUtf8("speech"));
    }

    private List<Path> stored() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static Http.Answer upload(FakeMesh mesh, String file, String... fields) {
        Http http = new Http(mesh.httpPort());
        return http.upload(http.to(VOICES), "audio_sample", file, fields);
    }

    private static Http.Answer delete(Http http, String id) {
        return http.send(http.to(VOICES + "/" + id).DELETE()).join();
    }

    private FakeMesh mesh(boolean clones, Map<String, String> more) {
        var stages = new FakeStages(FakeStages.YAML, 1);
        stages.talker.changeAbilities(
                Abilities.newBuilder().addVoices("own").setClones(clones).build());
        Map<String, String> environment = new HashMap<>(more);
        environment.put("SEGUE_HOME", home.toString());
        return new FakeMesh(stages, environment);
    }
}
