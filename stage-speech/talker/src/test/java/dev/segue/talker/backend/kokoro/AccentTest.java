package dev.segue.talker.backend.kokoro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.models.ModelStore;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sounds are those that the makers' tools give: kokoro-js 1.2.1 for English, and misaki 0.9.4 for the rest. */
final class AccentTest {
    private static final Espeak ESPEAK = Espeak.load(EspeakFiles.prepare(ModelStore.fromEnvironment()));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            af_heart|Yeah, the boats come home before the storm; nobody knows why!|jˈɛə, ðə bˈoʊts kˈʌm hˈoʊm bᵻfˌoːɹ ðə stˈoːɹm; nˈoʊbɑːdi nˈoʊz wˈaɪ!
            am_adam|It costs nine hundred ninety dollars, said Bach.|ɪt kˈɔsts nˈaɪn hˈʌndɹɪd nˈaɪndi dˈɑːlɚz, sˈɛd bˈɑːk.
            blend|Kokoro isn't a four-letter word?|kˈoʊkəɹoʊ ˌɪzənt ɐ fˈoːɹlˈɛɾɚ wˈɜːd?
            bf_emma|The garage opens at half past three, rather early.|ðə ɡˈaɹɪdʒ ˈəʊpənz at hˈɑːf pˈast θɹˈiː, ɹˈɑːðəɹ ˈɜːlɪ.
            ef_dora|¿Dónde está la estación? Hay mucho aire.|¿dˈonde estˈa la ˌestaθjˈon? ˈI mˈuʧo ˈIɾe.
            ff_siwis|Bonjour, je voudrais un café.|bɔ̃ʒˈuʁ, ʒə vudʁˈɛz œ̃ kafˈe.
            if_sara|Ciao, la pizza è già pronta.|ʧˈao, la pˈiʦːa e ʤˈa prˈonta.
            pf_dora|Bom dia, tudo bem com você?|bˈoŋ ʤˈiæ, tˈudʊ bˈAŋ koŋ vosˈe?
            hf_alpha|नमस्ते, आप कैसे हैं?|nəmˈʌsteː, ˌaːp kˈɛːseː hɛ̃?
            zf_xiaobei|你好，欢迎来到北京。|ni↓xau↓, xwa→ni↗ŋ lai↗tau↘ pei↓ʨi→ŋ.
            zf_xiaobei|日本女人喝水。|ɻɨ↘pə↓n ny↓ɻə↗n xɤ→ʂwei↓.
            zf_xiaobei|银行今天开门，我去学校。|i↗nxa↗ŋ ʨi→ntʰjɛ→n kʰai→mə↗n, wo↓ ʨʰy↘ ɕɥe↗ɕjau↘.
            jf_alpha|今日は天気がいいですね。|kʲoː βa teŋkʲi ɡa iː desɨ ne.
            jf_alpha|切符を東京で買った。|kʲiʔpɯ o toːkʲoː de kaʔta.
            jf_alpha|コンピューターとパーティー。|kompʲɨːtaː to paːtʲiː.
            """)
    void aVoiceSpellsItsSoundsAsTheMakersDo(String voice, String text, String sounds) {
        assertThat(Accent.ofVoice(voice).sounds(ESPEAK, text)).isEqualTo(sounds);
    }

    @Test
    void latinWordsInChineseAreSaidInEnglish() {
        assertThat(Accent.MANDARIN.sounds(ESPEAK, "你好phone。")).isEqualTo("ni↓xau↓ fˈoʊn.");
    }
}
