package dev.segue.deployment.yaml;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that someone probably meant. */
public final class Spelling {
    /** Longer than any name, which keeps the comparison cheap whatever the file holds. */
    private static final int MAX_CHARS = 64;

    private Spelling() {}

    public static Optional<String> nearest(String written, Collection<String> known) {
        if (written.length() > MAX_CHARS) {
            return Optional.empty();
        }
        String plain = plain(written);
        return known.stream()
                .filter(name -> distance(plain, plain(name)) <= Math.max(2, name.length() / 4)
                        || (plain.length() >= 4 && plain(name).contains(plain))
                        || plain.startsWith(plain(name)))
                .min(Comparator.comparingInt(name -> distance(plain, plain(name))));
    }

    /** Whether the two differ only in style, or by one edit. */
    public static boolean isSlipFor(String written, String name) {
        return written.length() <= MAX_CHARS && distance(plain(written), plain(name)) <= 1;
    }

    /** Makes {@code maxNewTokens}, {@code max-new-tokens} and {@code max_new_tokens} alike. */
    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_. ]", "");
    }

    /** Levenshtein's edit distance. */
    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
