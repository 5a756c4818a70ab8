package dev.segue.talker.planned;

import dev.segue.talker.phonemes.Pronunciation;
import dev.segue.v1.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Terms that the voice plans in one go, between a little context that it plans with them but does not say. Nearly every
 * phrase is one passage.
 */
record Passage(List<Term> before, List<Term> terms, List<Term> after) {

    /** About 15 s. The encoder's time and memory grow with the square of this, and voices are trained on less. */
    private static final int MAX_SOUNDS = 256;

    /** More words than this change the intonation little, and each costs the encoder 3 ms. */
    private static final int CONTEXT_TERMS = 2;

    /** With this, no passage has more than the 510 sounds that Kokoro takes. */
    private static final int MAX_CONTEXT_SOUNDS = 64;

    private static final int MAX_TERM_CHARS = 48;
    private static final int MAX_TERM_SOUNDS = 96;
    private static final Pattern SPACES = Pattern.compile("\\s+");

    /**
     * A run of text without spaces.
     *
     * @param word which of the phrase's words it is a part of
     * @param sounds how it is said by itself
     */
    record Term(int word, String text, String sounds) {
        boolean endsClause() {
            return Pronunciation.isPunctuation(text.charAt(text.length() - 1));
        }
    }

    /** Leaves out words that have no sound. */
    static List<Passage> of(Phrase phrase, UnaryOperator<String> sounds) {

        List<Term> all = terms(phrase.getPrecedingList(), sounds);
        int from = all.size();
        all.addAll(terms(phrase.getWordsList(), sounds));
        int end = all.size();
        all.addAll(terms(phrase.getFollowingList(), sounds));

        List<Passage> passages = new ArrayList<>();
        while (from < end) {
            int to = from;
            for (int length = 0; to < end && length < MAX_SOUNDS; to++) {
                length += all.get(to).sounds().length() + 1;
            }
            // Across a pause, context changes little, and a cut is cleanest where the voice itself falls silent.
            int before = from > 0 && all.get(from - 1).endsClause() ? from : Math.max(0, from - CONTEXT_TERMS);
            int after = all.get(to - 1).endsClause() ? to : Math.min(all.size(), to + CONTEXT_TERMS);
            while (length(all.subList(before, from)) > MAX_CONTEXT_SOUNDS) {
                before++;
            }
            while (length(all.subList(to, after)) > MAX_CONTEXT_SOUNDS) {
                after--;
            }
            passages.add(new Passage(all.subList(before, from), all.subList(from, to), all.subList(to, after)));
            from = to;
        }
        return passages;
    }

    /** Its words count from the first of the context. */
    Pronunciation pronounce(UnaryOperator<String> sounds) {
        List<Term> all = new ArrayList<>(before);
        all.addAll(terms);
        all.addAll(after);
        return new Pronunciation(
                all.stream().map(Term::sounds).toList(),
                sounds.apply(String.join(" ", all.stream().map(Term::text).toList())));
    }

    private static List<Term> terms(List<String> words, UnaryOperator<String> sounds) {
        List<Term> terms = new ArrayList<>();
        for (int word = 0; word < words.size(); word++) {
            for (String text : SPACES.split(words.get(word), -1)) {
                addTerm(terms, word, text, sounds);
            }
        }
        return terms;
    }

    /** Halves a term until it is short in writing and in speech: a few digits can take many sounds. */
    private static void addTerm(List<Term> terms, int word, String text, UnaryOperator<String> sounds) {
        int chars = text.codePointCount(0, text.length());
        if (chars <= MAX_TERM_CHARS) {
            String said = sounds.apply(text);
            if (said.length() <= MAX_TERM_SOUNDS || chars == 1) {
                if (said.chars().anyMatch(Character::isLetter)) {
                    terms.add(new Term(word, text, said));
                }
                return;
            }
        }
        int middle = text.offsetByCodePoints(0, chars / 2);
        addTerm(terms, word, text.substring(0, middle), sounds);
        addTerm(terms, word, text.substring(middle), sounds);
    }

    private static int length(List<Term> terms) {
        return terms.stream().mapToInt(term -> term.sounds().length()).sum();
    }
}
