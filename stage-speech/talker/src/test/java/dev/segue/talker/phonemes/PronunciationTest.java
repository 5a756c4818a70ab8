package dev.segue.talker.phonemes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PronunciationTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            joined;     ˈɒv/ðˈə/bˈeɪ;         ɒvðə bˈeɪ;          ɒv/ðə/bˈeɪ
            split;      ˈeɪ/θɹˈiː dˈiː/kˈat;  ɐ θɹˈiː dˈiː kˈat;  ɐ/θɹˈiː dˈiː/kˈat
            reduced;    ðˈeə/wˈɒz/ˈeɪ/wˈaɪl;  ðeəwˌɒz ɐ wˈaɪl;    ðeə/wˌɒz/ɐ/wˈaɪl
            punctuated; jˈɛs,/ˈɪt/ˈɪz.;       jˈɛs, ɪt ˈɪz.;      jˈɛs/ɪt/ˈɪz
            """)
    void eachWordGetsItsOwnSounds(String name, String alone, String together, String expected) {
        List<String> words = List.of(alone.split("/"));
        var pronunciation = new Pronunciation(words, together);

        assertThat(IntStream.range(0, words.size())
                        .mapToObj(word -> together.substring(pronunciation.start(word), pronunciation.end(word))
                                .strip()))
                .containsExactly(expected.split("/"));
    }
}
