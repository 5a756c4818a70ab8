package dev.segue.talker.backend.kokoro;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.ja.JapaneseTokenizer;
import org.apache.lucene.analysis.ja.tokenattributes.ReadingAttribute;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Japanese as Kokoro's sounds: Kuromoji finds the words, and how each is said in katakana. */
final class Japanese {
    private static final Map<String, String> KANA = SoundTable.of("ア a,イ i,ウ ɯ,エ e,オ o,ァ a,ィ i,ゥ ɯ,ェ e,ォ o,"
            + "カ ka,キ kʲi,ク kɯ,ケ ke,コ ko,ガ ɡa,ギ ɡʲi,グ ɡɯ,ゲ ɡe,ゴ ɡo,ヵ ka,ヶ ke,"
            + "サ sa,シ ɕi,ス sɨ,セ se,ソ so,ザ ʣa,ジ ʥi,ズ zɨ,ゼ ʣe,ゾ ʣo,"
            + "タ ta,チ ʨi,ツ ʦɨ,テ te,ト to,ダ da,ヂ ʥi,ヅ zɨ,デ de,ド do,ナ na,ニ ɲi,ヌ nɯ,ネ ne,ノ no,"
            + "ハ ha,ヒ çi,フ ɸɯ,ヘ he,ホ ho,バ ba,ビ bʲi,ブ bɯ,ベ be,ボ bo,パ pa,ピ pʲi,プ pɯ,ペ pe,ポ po,"
            + "マ ma,ミ mʲi,ム mɯ,メ me,モ mo,ヤ ja,ユ jɯ,ヨ jo,ャ ja,ュ jɯ,ョ jo,ラ ɾa,リ ɾʲi,ル ɾɯ,レ ɾe,ロ ɾo,"
            + "ワ βa,ヮ βa,ヰ i,ヱ e,ヲ o,ヴ vɯ,ッ ʔ,ー ː,ン ɴ");

    /** What these become before a small kana. Any other just loses its vowel. */
    private static final Map<String, String> GLIDES = SoundTable.of("イ j,ウ β,ク kᵝ,グ ɡᵝ");

    private static final Pattern MORA = Pattern.compile("([^ッンー])([ャュョァィゥェォ])|.");
    private static final Pattern HIRAGANA = Pattern.compile("[ぁ-ゖ]");

    private Japanese() {}

    static String sounds(String text) {
        var words = new StringJoiner(" ");
        try (var tokenizer = new JapaneseTokenizer(null, true, JapaneseTokenizer.Mode.NORMAL)) {
            CharTermAttribute written = tokenizer.addAttribute(CharTermAttribute.class);
            ReadingAttribute reading = tokenizer.addAttribute(ReadingAttribute.class);
            tokenizer.setReader(new StringReader(text));
            tokenizer.reset();
            while (tokenizer.incrementToken()) {
                words.add(word(Objects.requireNonNullElseGet(reading.getPronunciation(), () -> katakana(written))));
            }
            tokenizer.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return words.toString().replaceAll(" ?ʔ ?", "ʔ");
    }

    /** A vowel twice over is one long vowel, and the moraic nasal is made where the next consonant is. */
    private static String word(String katakana) {
        return MORA.matcher(katakana)
                .replaceAll(mora -> mora.group(1) == null
                        ? KANA.getOrDefault(mora.group(), "")
                        : pair(mora.group(1), mora.group(2)))
                .replaceAll("([aieo])\\1", "$1ː")
                .replaceAll("ɴ(?=[mpb])", "m")
                .replaceAll("ɴ(?=[kɡ])", "ŋ")
                .replaceAll("ɴ(?=[ɲʨʥ])", "ɲ")
                .replaceAll("ɴ(?=[ntdɾz])", "n");
    }

    private static String pair(String kana, String small) {
        String consonant = GLIDES.getOrDefault(kana, KANA.getOrDefault(kana, "").replaceFirst(".$", ""));
        String ending = KANA.getOrDefault(small, "");
        boolean softens = ending.startsWith("j") || (ending.equals("i") && !GLIDES.containsKey(kana));
        return consonant
                + (softens && !consonant.matches(".*[ʲɕʥʨɲçj]") ? "ʲ" : "")
                + ending.replace("jɯ", "ɨ").replace("j", "");
    }

    private static String katakana(CharSequence kana) {
        return HIRAGANA.matcher(kana)
                .replaceAll(one -> Character.toString(one.group().charAt(0) + 'ア' - 'あ'));
    }
}
