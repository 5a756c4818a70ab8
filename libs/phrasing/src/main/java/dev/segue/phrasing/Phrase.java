package dev.segue.phrasing;

import java.util.List;

/**
 * Words to say in one breath.
 *
 * @param words never empty
 * @param preceding the last few words before them in the same sentence, which shape the intonation
 * @param following the next few words of the same sentence, as far as they are known
 */
public record Phrase(List<Word> words, List<String> preceding, List<String> following) {
    public Phrase {
        if (words.isEmpty()) {
            throw new IllegalArgumentException("A phrase needs a word");
        }
        words = List.copyOf(words);
        preceding = List.copyOf(preceding);
        following = List.copyOf(following);
    }

    /** The same, in a text that has this many more chars before it. */
    public Phrase shifted(int chars) {
        return new Phrase(
                words.stream()
                        .map(word -> new Word(word.spoken(), word.start() + chars, word.end() + chars))
                        .toList(),
                preceding,
                following);
    }
}
