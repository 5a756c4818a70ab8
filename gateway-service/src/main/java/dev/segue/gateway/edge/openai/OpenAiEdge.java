package dev.segue.gateway.edge.openai;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.BlockingRoutes;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;

/** OpenAI's HTTP API. Each route translates a request for the pipeline, and its events back. */
@Configuration(proxyBeanMethods = false)
public class OpenAiEdge {
    @Bean
    RouterFunction<ServerResponse> openAiRoutes(BlockingRoutes blocking, Switchboard switchboard) {
        Plan plan = switchboard.plan();
        Catalog catalog = new Catalog(switchboard);
        VoiceRoutes voices = new VoiceRoutes(switchboard.voices());
        ImageLinks links = new ImageLinks(plan, ImageLinks.TIMEOUT);
        ChatRoute chat = new ChatRoute(plan, new SpokenReplies(InstantSource.system()), links);
        return RouterFunctions.route()
                .add(blocking.post("/v1/responses", new ResponsesRoute(plan, links)))
                .add(blocking.post("/v1/chat/completions", chat))
                .add(blocking.post("/v1/completions", new CompletionRoute(plan)))
                .add(blocking.post("/v1/audio/speech", new SpeechRoute(plan)))
                .add(blocking.post("/v1/audio/transcriptions", new TranscriptionRoute(plan, false)))
                .add(blocking.post("/v1/audio/translations", new TranscriptionRoute(plan, true)))
                .add(blocking.get("/v1/models", catalog::models))
                .add(blocking.get("/v1/models/{*name}", catalog::model))
                .add(blocking.get("/v1/audio/models", catalog::audioModels))
                .add(blocking.getOrPost("/v1/audio/voices", voices::list, voices::create))
                .add(blocking.delete("/v1/audio/voices/{id}", voices::delete))
                .add(
                        blocking.any(
                                "/v1/responses/**",
                                absent(
                                        "Segue keeps a response only for previous_response_id. It cannot be fetched, cancelled or deleted.")))
                .build();
    }

    private static Consumer<HttpCall> absent(String advice) {
        return _ -> {
            throw new SegueException(FailureCode.FAILURE_CODE_NOT_FOUND, advice);
        };
    }
}
