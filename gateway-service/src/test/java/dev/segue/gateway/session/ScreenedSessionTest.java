package dev.segue.gateway.session;

import static dev.segue.gateway.session.Caller.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeFilter;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Requests;
import dev.segue.v1.Addition;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.Item;
import dev.segue.v1.Message;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.Role;
import io.grpc.Status;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScreenedSessionTest {
    @AutoClose
    private final Caller caller = new Caller(new ClockedPipeline(FakeStages.withFilters("before", "after"), 1));

    private final FakeFilter screener = caller.mesh.stages.filter(4);

    @Test
    void whatIsRemovedFromSpeechIsInNoEventPromptOrItem() {
        screener.answerWith(FakeFilter::redact);
        caller.speak("It is 41114111.");
        caller.pause(600);
        Item turn = caller.until(EventCase.ITEM_ADDED).getItemAdded().getItem();
        caller.until(EventCase.REPLY_ENDED);

        assertThat(caller.kept(turn)).isEqualTo("It is X.");
        assertThat(List.of(caller.events, caller.mesh.stages.thinker.starts()).toString())
                .doesNotContain("41114111");
    }

    @Test
    void whatIsRemovedFromATypedItemIsNeverKeptEvenIfNoReplyIsAskedFor() {
        screener.answerWith(FakeFilter::redact);
        String id = caller.add(Requests.text("It is 41114111."));

        assertThat(caller.kept(Item.newBuilder().setId(id).build())).isEqualTo("It is X.");
        caller.awaitPrompt(_ -> true);
        assertThat(List.of(caller.events, caller.mesh.stages.thinker.starts()).toString())
                .doesNotContain("41114111");
    }

    @Test
    void anAdditionServesOneReplyAndStaysOutOfTheHistory() {
        screener.answerWith(asked -> FilterResponse.newBuilder()
                .addAdditions(Addition.newBuilder()
                        .setBefore(asked.getConversation().getMessagesCount() - 1)
                        .setRole(Role.ROLE_SYSTEM)
                        .setText("Found."))
                .build());
        caller.ask("One.");
        caller.ask("Two.");

        assertThat(caller.lastPrompt())
                .extracting(message -> message.getParts(0).getText())
                .containsExactly("One.", "One.", "Found.", "Two.");
    }

    @Test
    void theHistoryKeepsAReplyAsItWasReviewed() {
        caller.mesh
                .stages
                .filter(5)
                .answerWith(asked -> FilterResponse.newBuilder()
                        .setPhrase(asked.getPhrase().replace("cheap", "fair"))
                        .build());

        assertThat(caller.kept(caller.ask("It is cheap."))).isEqualTo("It is fair.");
    }

    @Test
    void anItemThatCannotBeScreenedIsRefusedAndTheSessionGoesOn() {
        screener.answerWith(_ -> {
            throw Status.INTERNAL.asRuntimeException();
        });
        caller.send(command()
                .setAddItem(PlacedItem.newBuilder()
                        .setItem(Item.newBuilder()
                                .setMessage(Message.newBuilder().addParts(Requests.text("41114111"))))));
        caller.until(EventCase.REFUSED);
        screener.answerWith(_ -> FakeFilter.PASS);
        caller.ask("Hello.");

        assertThat(caller.lastPrompt()).singleElement().asString().contains("Hello.");
    }
}
