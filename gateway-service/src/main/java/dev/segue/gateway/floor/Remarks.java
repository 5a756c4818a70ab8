package dev.segue.gateway.floor;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What words alone say about a turn. The lists are English; in other languages punctuation and length decide. */
public final class Remarks {
    /** A transcriber that has just read this spells a murmur as these lists do, and is surer of a curt word. */
    public static final String PRIMER = "Mm-hmm. Okay. Stop. Yeah. No. Right. Wait. Uh-huh.";

    enum Ending {
        QUESTION,
        STATEMENT,
        /** The transcriber did not close the sentence. */
        OPEN,
        /** Its last word needs another after it. */
        DANGLING
    }

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+(?:['’]\\p{L}+)?");

    /** How transcribers describe a noise. */
    private static final Pattern DESCRIPTION = Pattern.compile("\\[[^]]*]|\\([^)]*\\)|\\*[^*]*\\*");

    /** The many spellings of "mm-hm", "uh-huh", "oh", "ah" and a laugh. */
    private static final Pattern HUM =
            Pattern.compile("[mh]+|h*[aeu]+[hm]+[au]*[hm]*|h[aeu]+|o+h*|a+w+|a*r+|(?:h[ae])+h?|ahem|aha|mhmm?");

    /** These sound like a hum, and mean "no" and "what?". */
    private static final Pattern PROTEST = Pattern.compile("(?i)\\buh[- ]uh\\b|^\\W*huh\\?");

    /** Or only the start of one, which is all that a glimpse may hold. */
    private static final Pattern ASSENT = Pattern.compile(
            "\\b(?:i see|i know|got it|all right|of course|thank you|go on|makes sense|that's right)\\b|^(?:i|got|all|of|thank)$");

    /** With "yet", which is how a curt "yep" is heard. */
    private static final Set<String> ASSENTS = words(
            "yeah yea yay yes yep yet yup ya ok okay right alright sure true good great nice cool wow fine exactly indeed gotcha interesting thanks ja oui si sí да");

    private static final Set<String> OBJECTIONS =
            words("stop no nope wait hold hang sorry excuse pardon actually but enough quiet cancel");

    /** A sentence follows these, and no murmur is taken for one. */
    private static final Set<String> OPENERS = words(
            "what when where who how which can could would will do does did is are please let never now that this my we");

    /** No sentence ends on these. */
    private static final Set<String> NEVER_LAST = words(
            "a an the my your our their its and or but because if although whether than very um uh er erm i'm i'd i'll i've it's there's what's where's");

    /** As in "plan A", which is no article. */
    private static final Pattern LETTER_A = Pattern.compile("\\bA\\W*$");

    /** Only a question does, as in "What is it for?". */
    private static final Set<String> SELDOM_LAST = words("to of for with from at about into between as");

    private Remarks() {}

    /** Whether this, said over a reply, is more than a murmur or a noise. */
    static boolean interrupts(String text) {
        return !substance(text).isEmpty() || PROTEST.matcher(text).find();
    }

    /** The same for speech that is still going on, whose last word is cut off and may be misheard. */
    static boolean beginsToInterrupt(String text) {
        return substance(text).size() > 1 || hasTellingWord(text);
    }

    /** Whether it has a word that no murmur is taken for, such as "no" or "what". */
    static boolean hasTellingWord(String text) {
        return substance(text).stream().anyMatch(word -> OBJECTIONS.contains(word) || OPENERS.contains(word));
    }

    /** Whether there are words, and each of them is a murmur. */
    static boolean isMurmur(String text) {
        return wordCount(text) > 0 && !interrupts(text);
    }

    static int wordCount(String text) {
        return split(text).size();
    }

    static Ending ending(String text) {
        List<String> said = split(text);
        String last = said.isEmpty() ? "" : said.getLast();
        String closed = text.replaceAll("[\\s\"”»)]+$", "");
        boolean asks = closed.matches("(?s).*[?？؟]");
        if ((NEVER_LAST.contains(last) && !LETTER_A.matcher(closed).find()) || (!asks && SELDOM_LAST.contains(last))) {
            return Ending.DANGLING;
        }
        return asks ? Ending.QUESTION : closed.matches("(?s).*(?<!\\.)[.!。！।]") ? Ending.STATEMENT : Ending.OPEN;
    }

    private static List<String> substance(String text) {
        String plain = String.join(" ", split(DESCRIPTION.matcher(text).replaceAll(" ")));
        return split(ASSENT.matcher(plain).replaceAll(" ")).stream()
                .filter(word -> !ASSENTS.contains(word) && !HUM.matcher(word).matches())
                .toList();
    }

    private static List<String> split(String text) {
        return WORD.matcher(text.toLowerCase(Locale.ROOT))
                .results()
                .map(word -> word.group().replace('’', '\''))
                .toList();
    }

    private static Set<String> words(String list) {
        return Set.of(list.split(" "));
    }
}
