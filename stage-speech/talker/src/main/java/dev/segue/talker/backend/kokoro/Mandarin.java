package dev.segue.talker.backend.kokoro;

import com.hankcs.hanlp.HanLP;
import com.hankcs.hanlp.dictionary.py.Pinyin;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Chinese characters as Kokoro's sounds: HanLP finds the words and their pinyin, and an arrow marks each tone. */
final class Mandarin {
    private static final Map<String, String> INITIALS = SoundTable.of(
            "b p,p pʰ,m m,f f,d t,t tʰ,n n,l l,g k,k kʰ,h x,j ʨ,q ʨʰ,x ɕ,zh ꭧ,ch ꭧʰ,sh ʂ,r ɻ,z ʦ,c ʦʰ,s s");

    /** The tone goes where the dot is. {@code v} is ü. */
    private static final Map<String, String> FINALS =
            SoundTable.of("a a.,ai ai.,an a.n,ang a.ŋ,ao au.,e ɤ.,ei ei.,en ə.n,eng ə.ŋ,er ɚ.,o wo.,ong ʊ.ŋ,ou ou.,"
                    + "i i.,ia ja.,ian jɛ.n,iang ja.ŋ,iao jau.,ie je.,in i.n,ing i.ŋ,io jɔ.,iong jʊ.ŋ,iou jou.,iu jou.,"
                    + "u u.,ua wa.,uai wai.,uan wa.n,uang wa.ŋ,uei wei.,ui wei.,uen wə.n,un wə.n,ueng wə.ŋ,uo wo.,"
                    + "v y.,van ɥɛ.n,ve ɥe.,vn y.n,ue ɥe.");

    private static final List<String> TONES = List.of("→", "↗", "↓", "↘", "");
    private static final Pattern INITIAL = Pattern.compile("^(?:[zcs]h|[b-df-hj-np-txz])");

    private Mandarin() {}

    static String sounds(String text) {
        return HanLP.segment(HanLP.convertToSimplifiedChinese(text)).stream()
                .map(term -> HanLP.convertToPinyinList(term.word).stream()
                        .filter(pinyin -> pinyin != Pinyin.none5)
                        .map(pinyin -> syllable(pinyin.getPinyinWithoutTone(), pinyin.getTone()))
                        .collect(Collectors.joining()))
                .collect(Collectors.joining(" "));
    }

    private static String syllable(String pinyin, int tone) {
        // Pinyin writes y and w where there is no initial, and ü as u where no u can be.
        String plain = pinyin.replaceFirst("^yu", "v")
                .replaceFirst("^yi?", "i")
                .replaceFirst("^wu?", "u")
                .replaceFirst("(?<=^[jqx])u", "v");
        String rest = INITIAL.matcher(plain).replaceFirst("");
        String initial = plain.substring(0, plain.length() - rest.length());
        String rhyme = plain.matches("([zcs]h?|r)i") ? "ɨ." : plain.equals("o") ? "ɔ." : FINALS.getOrDefault(rest, ".");
        return INITIALS.getOrDefault(initial, "") + rhyme.replace(".", TONES.get(tone - 1));
    }
}
