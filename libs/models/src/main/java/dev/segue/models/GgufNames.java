package dev.segue.models;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the names of GGUF files say, by llama.cpp's conventions. */
public final class GgufNames {
    private static final Pattern SHARD = Pattern.compile("(?i)(.+)-(\\d{5})-of-(\\d{5})(\\.gguf)");

    /** Files that accompany a model, and are none. */
    private static final Pattern COMPANION = Pattern.compile("(?i)mmproj|imatrix|^(mtp|eagle3|dflash)-");

    /** The end of a name: its quantisation, with the bits in group 1, and any shard's number. */
    private static final Pattern QUANT = Pattern.compile(
            "(?i)(?:(?:^|[-._])(?:UD-)?(?:I?Q|TQ|B?F|FP|MXFP)(\\d{1,2})(?:_\\w+)?)?(?:-\\d{5}-of-\\d{5})?\\.gguf$");

    private GgufNames() {}

    /** Whether it is a whole model, or the first shard of one. */
    static boolean isModel(String name) {
        Matcher shard = SHARD.matcher(name);
        return isGguf(name)
                && !COMPANION.matcher(name).find()
                && (!shard.matches() || shard.group(2).equals("00001"));
    }

    static boolean isProjector(String name) {
        return isGguf(name) && name.toLowerCase(Locale.ROOT).contains("mmproj");
    }

    /** As a whole word, so that F16 is not BF16 and Q4_K is not Q4_K_M. */
    static boolean hasQuant(String name, String quant) {
        return Pattern.compile("(?i)(^|[-.])" + Pattern.quote(quant) + "[-.]")
                .matcher(name)
                .find();
    }

    /** All the shards of the model that {@code name} is one of, in order. */
    public static List<String> shards(String name) {
        Matcher shard = SHARD.matcher(name);
        if (!shard.matches()) {
            return List.of(name);
        }
        return IntStream.rangeClosed(1, Math.max(1, Integer.parseInt(shard.group(3))))
                .mapToObj(index -> String.format(
                        Locale.ROOT, "%s-%05d-of-%s%s", shard.group(1), index, shard.group(3), shard.group(4)))
                .toList();
    }

    /** The model that a file is of or for, in lower case; empty for a name as general as {@code mmproj-model-f16.gguf}. */
    static String subject(String name) {
        return QUANT.matcher(name)
                .replaceFirst("")
                .toLowerCase(Locale.ROOT)
                .replaceAll("mmproj|\\b(ggml-)?model\\b", "")
                .replaceAll("^[-._]+|[-._]+$", "");
    }

    /** The bits of a weight; 16 if the name does not say. */
    static int bits(String name) {
        Matcher quant = QUANT.matcher(name);
        return quant.find() && quant.group(1) != null ? Integer.parseInt(quant.group(1)) : 16;
    }

    private static boolean isGguf(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".gguf");
    }
}
