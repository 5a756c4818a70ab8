package dev.segue.gateway.floor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.v1.Eagerness;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each row is a call. In its script {@code +N} is N frames of speech and {@code -N} as many of quiet. Words in brackets, and a
 * verdict such as {@code ~0.9}, answer the floor's last question, and {@code [?]} says that there are none to be had. A closure follows its words after {@code =},
 * and a star comes before a doubtful word. Each move is shown with the time of the last frame. Skims are shown after the word {@code skims}, and words in brackets answer them too.
 */
class FloorTest {
    private static final Pattern STEP = Pattern.compile("\\[[^]]*]|\\S+");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
+2 -20                                         | ''
+10 -3 [Is it open?] ~0.9 -9                   | Announce@96 Pause@416 Expect@416 Finish@544
+10 -9 [Is it open?] ~0.9                      | Announce@96 Pause@416 Expect@608 Finish@608
low +10 -3 [Is it open?] ~0.9 -20              | Announce@96 Pause@416 Expect@416 Finish@736
+10 -3 [I want the] ~0.9 -25 +5                | Announce@96 Pause@416 Resume@1248
+10 -3 [I want the] ~0.9 -80                   | Announce@96 Pause@416 Expect@2144 Finish@2720
high +10 -3 [I want the] ~0.9 -80              | Announce@96 Pause@416 Expect@928 Finish@1536
+10 -3 [I want.] ~0.01 -80                     | Announce@96 Pause@416 Expect@416 Finish@1536
+10 -3 [Is it open?=0.9] -9                    | Announce@96 Pause@416 Expect@416 Finish@544
+10 -3 [Is it open?=0.76] ~0.9 -9              | Announce@96 Pause@416 Expect@416 Finish@544
+10 -3 [Is it open?=0.76] ~0.1 -80             | Announce@96 Pause@416 Expect@416 Finish@1536
+10 -3 [Where can I find?=0.5] -80             | Announce@96 Pause@416 Expect@928 Finish@1536
+10 -3 [My name is=0.1] ~0.99 -80              | Announce@96 Pause@416 Expect@928 Finish@1536
+10 -3 [I would like to.=0.9] -9               | Announce@96 Pause@416 Expect@416 Finish@544
+10 -3 [On Friday.=0.7] -9                     | Announce@96 Pause@416 Expect@416 Finish@544
+10 -3 [] ~0.0 -20                             | Announce@96 Pause@416 Finish@832
+10 -3 [?] ~ -20                               | Announce@96 Pause@416 Finish@832
+10 -3 [I want the] ~0.1 -5 lull -7 lull       | Announce@96 Pause@416 Finish@800
timer +10 -3 [I want the] -20                  | Announce@96 Pause@416 Expect@416 Finish@832
timer +10 -20                                  | Announce@96 Pause@416 Finish@832
timer +10 -15 +1 -3                            | Announce@96 Pause@416 Resume@832 Pause@928
timer +70 -5 +1 -5 +1                          | Announce@96 Pause@2336 Settle@2432 Pause@2528 Resume@2624
timer +360                                     | Announce@96 Split@6016 Split@11296
timer +10 reset -20                            | Announce@96
timer +10 hangup                               | Announce@96 Finish@320
playing +8 -3 [Mm-hm.] -20                     | Peek@352 Dismiss@768
playing +8 -3 [(coughs)] -20                   | Peek@352 Dismiss@768
playing +8 -3 [All.] +5 -3 [All right.] -20    | Peek@352 Resume@384 Peek@384 Peek@608 Dismiss@1024
playing +8 -3 [] -20                           | Peek@352 Dismiss@768
playing +8 -3 [No.] [No.] ~0.9 -20             | Peek@352 Announce@352 Pause@352 Expect@352 Finish@480
playing +10 [Wait]                             | Peek@288 Announce@320
playing +10 [Oak] +3 -3 [Okay.] -20            | Peek@288 Peek@416 Peek@512 Dismiss@928
playing +10 [Yeah] +9 [Yeah, but]              | Peek@288 Peek@416 Announce@608
playing +10 [Oh] +20 -3 [Oh, I see.] -20       | Peek@288 Peek@416 Peek@1056 Dismiss@1472
playing +10 [Oh] +30                           | Peek@288 Peek@416 Announce@1152
playing +10 [Oh] +12 [] +1                     | Peek@288 Peek@416 Announce@736
playing +10 [*Okay] +20 -3 [*Oh] -20           | Peek@288 Peek@416 Peek@1056 Dismiss@1472
playing +10 [*Wait] +20                        | Peek@288 Peek@416 Announce@672
playing +8 -3 [*No]                            | Peek@352 Announce@352 Pause@352
playing +8 -3 [*Come] -20                      | Peek@352 Dismiss@768
playing +30                                    | Peek@288 Announce@672
playing +10 [?]                                | Peek@288 Announce@320
playing +6 echo -20                            | Dismiss@192
playing +6 lull                                | Dismiss@192
playing +8 -3 [Yes.] over [Yes.=0.8] -9        | Peek@352 Announce@352 Pause@352 Expect@352 Finish@480
idle -70                                       | Idle@1024 Idle@2048
idle playing -70 over -40                      | Idle@3264
""")
    void aCallGoesAsItsRowSays(String script, String expected) {
        assertThat(new Call().follow(script)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
+20 [Is it open?=0.9] +8 -3 [Is it open?=0.9] -4         | Skim@512 Expect@640 Pause@992 Finish@1120
+20 [Is it over?=0.9] +8 -3 [Is it open?=0.9] -4         | Skim@512 Expect@640 Pause@992 Expect@992 Finish@1120
+20 [Is it open?=0.9] +8 -3 [Is it open on=0.1]          | Skim@512 Expect@640 Pause@992 Retract@992
+20 [Is it open?=0.9] +8 -3 [Is it open?=0.5] -40        | Skim@512 Expect@640 Pause@992 Finish@2112
+20 [Is it open?=0.9] +8 -3 [?] ~ -13                    | Skim@512 Expect@640 Pause@992 Retract@992 Finish@1408
+20 [Is it open?=0.9] +11                                | Skim@512 Expect@640 Retract@960 Skim@992
+18 [Is it open?=0.9] +2 -3 +1 -3 [Is it open?=0.9] -4   | Skim@512 Expect@576 Pause@736 Resume@768 Pause@864 Finish@992
+18 [Is it oak?=0.4] +3                                  | Skim@512 Skim@672
+24 [Is it oak?=0.4] +4                                  | Skim@512 Skim@896
+18 [Is it open?=0.9] lull                               | Skim@512 Expect@576 Retract@576
+18 lull [Is it open?=0.9]                               | Skim@512
+18 [?] +1                                               | Skim@512 Skim@608
+30 [Is it open?=0.9] +9                                 | Skim@512 Skim@1184
+18 [Is the library op=0] +3 [Is the library open on=0]  | Skim@512 Read@576 Skim@672
+16 -3 +1                                                | Skim@512 Pause@608 Resume@640 Skim@640
+200                                                     | Skim@512 Split@6016 Skim@6016
timer +20 [Is it open?=0.9] +8 -16                       | Skim@512 Expect@640 Pause@992 Finish@1408
""")
    void aReplyIsBegunOnWordsThatSoundWholeAndDroppedIfTheyWereNot(String script, String expected) {
        assertThat(new Call().follow("skims " + script)).isEqualTo("Announce@96 " + expected);
    }

    @Test
    void theThinkerIsNotGivenAWordThatMayBeCutOff() {
        Call call = new Call();

        call.follow("skims +18 [Is the library op=0]");

        assertThat(call.moves).endsWith(new Move.Read("Is the library"));
    }

    @Test
    void framesWaitForAnswersOnlyOnceTheyCouldEndTheTurn() {
        Call call = new Call();

        assertThat(Stream.of("+10 -15", "-1", "[I want.]", "~0.5").map(steps -> {
                    call.follow(steps);
                    return call.floor.awaitsAnswers();
                }))
                .containsExactly(false, true, true, false);
    }

    @Test
    void aPauseIsJudgedOnlyIfTheVerdictCouldMatter() {
        assertThat(Stream.of(
                                "[Is it open?]",
                                "[Is it open?=0.76]",
                                "[Is it open?=0.9]",
                                "[Is it open?=0.5]",
                                "[I want the]",
                                "timer [Is it open?]",
                                "")
                        .map(script -> {
                            Call call = new Call();
                            call.follow("+10 -3 " + script);
                            return call.moves.contains(new Move.Judge(416));
                        }))
                .containsExactly(true, true, false, false, false, false, false);
    }

    @Test
    void aTurnHasItsPaddingAndTheTimersSilenceButNeverTheTurnBefore() {
        Call call = new Call();

        call.follow("timer -20 +10 -17 +3");

        assertThat(call.moves)
                .contains(new Move.Begin(340, false), new Move.Finish(960, 1460), new Move.Begin(1460, false));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Mm-hmm.",
                "Mhm",
                "Uh-huh!",
                "Hmmm...",
                "Oh, okay.",
                "Yeah, yeah.",
                "I see.",
                "Ha ha",
                "[Music]",
                "*cough*",
                "Got it, thanks.",
                ""
            })
    void murmursDoNotInterrupt(String words) {
        assertThat(Remarks.interrupts(words)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Stop.",
                "No",
                "Wait!",
                "Uh-uh.",
                "Huh?",
                "Yes, but why?",
                "Right turn?",
                "Me?",
                "Moment mal.",
                "等一下",
                "42"
            })
    void anythingElseDoes(String words) {
        assertThat(Remarks.interrupts(words)).isTrue();
    }

    private static final class Call {
        final TurnDetection.Builder rules =
                TurnDetection.newBuilder().setPrefixPaddingMs(300).setSilenceDurationMs(500);
        final Floor floor = new Floor(rules.build());
        final List<Move> moves = new ArrayList<>();
        final StringJoiner shown = new StringJoiner(" ");
        long nowMs;
        Move question = new Move.Pause(0);
        long askedMs;
        boolean showsSkims;

        String follow(String script) {
            STEP.matcher(script).results().forEach(step -> take(step.group()));
            return shown.toString();
        }

        void take(String step) {
            String rest = step.substring(1);
            switch (step.charAt(0)) {
                case '+', '-' ->
                    IntStream.range(0, Integer.parseInt(rest))
                            .forEach(_ -> tell(new Cue.Frame(nowMs += Floor.FRAME_MS, step.startsWith("+"))));
                case '[' -> tell(heard(rest.replace("]", "").split("=", -1)));
                case '~' ->
                    tell(new Cue.Verdict(
                            askedMs,
                            rest.isEmpty() ? OptionalDouble.empty() : OptionalDouble.of(Double.parseDouble(rest))));
                default -> {
                    if (step.equals("skims")) {
                        showsSkims = true;
                    } else {
                        tell(named(step));
                    }
                }
            }
        }

        Cue heard(String[] said) {
            Optional<String> text = Optional.of(said[0]).filter(words -> !words.equals("?"));
            OptionalDouble closure =
                    Stream.of(said).skip(1).mapToDouble(Double::parseDouble).findAny();
            return switch (question) {
                case Move.Peek _ ->
                    new Cue.Glimpse(
                            askedMs, text.map(words -> words.replaceFirst("\\*.*", "")), said[0].replace("*", ""));
                case Move.Skim _ -> new Cue.Skimmed(askedMs, text, closure.orElse(0));
                default -> new Cue.Words(askedMs, text, closure);
            };
        }

        Cue named(String step) {
            return switch (step) {
                case "playing", "over" -> new Cue.Replying(step.equals("playing"));
                case "echo" -> new Cue.Echo();
                case "lull" -> new Cue.Lull();
                case "reset" -> new Cue.Reset(nowMs);
                case "hangup" -> new Cue.Hangup(nowMs);
                case "timer" ->
                    new Cue.Rules(rules.setTurnEnd(TurnEnd.TURN_END_TIMER).build());
                case "idle" -> new Cue.Rules(rules.setIdleTimeoutMs(1000).build());
                default ->
                    new Cue.Rules(rules.setEagerness(Eagerness.valueOf("EAGERNESS_" + step.toUpperCase(Locale.ROOT)))
                            .build());
            };
        }

        void tell(Cue cue) {
            for (Move move : floor.on(cue)) {
                if (move instanceof Move.Skim && !showsSkims) {
                    continue;
                }
                moves.add(move);
                OptionalLong upToMs = switch (move) {
                    case Move.Pause(long place) -> OptionalLong.of(place);
                    case Move.Peek(long place) -> OptionalLong.of(place);
                    case Move.Skim(long place) -> OptionalLong.of(place);
                    default -> OptionalLong.empty();
                };
                upToMs.ifPresent(place -> {
                    question = move;
                    askedMs = place;
                });
                if (!(move instanceof Move.Begin || move instanceof Move.Judge)) {
                    shown.add((move.equals(new Move.Resume(true))
                                    ? "Settle"
                                    : move.getClass().getSimpleName()) + "@" + nowMs);
                }
            }
        }
    }
}
