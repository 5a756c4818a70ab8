package dev.segue.phrasing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class EnglishTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '\0', textBlock = """
            It is 1,000,001 or 007. => It is one million one or zero zero seven.
            Add .5 or ~20 more => Add point five or about twenty more.
            In 1066, 1905 and 2010 => In ten sixty six, nineteen oh five and twenty ten.
            It holds 1234 books => It holds one thousand two hundred thirty four books.
            It is 1850 m high => It is one thousand eight hundred fifty meters high.
            The 1990s and the '80s => The nineteen nineties and the eighties.
            From 1914–1918 or 2020-21 => From nineteen fourteen to nineteen eighteen or twenty twenty to twenty one.
            By mid-2024 => By mid twenty twenty four.
            On 2024-03-09 => On March ninth, twenty twenty four.
            On 12/25/2023 => On December twenty fifth, twenty twenty three.
            On 14 July 1789 => On fourteenth of July seventeen eighty nine.
            On Sept. 3rd we met => On September third we met.
            It ended in May. 20 came. => It ended in May. twenty came.
            At 7pm, 10:15am or 14:00 => At seven P-M, ten fifteen A-M or fourteen hundred.
            Come at 6:00. => Come at six o'clock.
            Come at 5 p.m. Bring food. => Come at five P-M. Bring food.
            Come at 5 p.m. Friday => Come at five P-M Friday.
            I am 5 => I am five.
            A 16:9 screen => A sixteen to nine screen.
            It is $1.01 or £2.50 => It is one dollar and one cent or two pounds and fifty pence.
            Pay $5-$10 or $3.00 => Pay five to ten dollars or three dollars.
            Worth $4B, €50k or -$3 => Worth four billion dollars, fifty thousand euros or minus three dollars.
            Just $9/month => Just nine dollars per month.
            Pay 20 € now => Pay twenty euros now.
            Up 10-15% => Up ten to fifteen percent.
            At 60 mph or 9.8 m/s² => At sixty miles per hour or nine point eight meters per second squared.
            Over 100km/h on 5 km² => Over one hundred kilometers per hour on five square kilometers.
            It is -40 °F => It is minus forty degrees Fahrenheit.
            Use 2 tbsp. of oil and 1 ft. Then stop => Use two tablespoons of oil and one foot. Then stop.
            Add 1/2 cup and 2 3/4 cups => Add one half cup and two and three quarters cups.
            Add 1½ cups => Add one and one half cups.
            It is 5 in. long, 5 in all => It is five inches long, five in all.
            US$3 trillion or US$5 => three trillion dollars or five dollars.
            Call (555) 123-4567 => Call, five five five, one two three, four five six seven.
            Mhm, mm-hmm. Hm, mmm, in mm => uh-huh, uh-huh. hmm, hmm, in mm.
            Open 24/7 => Open twenty four seven.
            A 5-year-old with COVID-19 => A five year-old with COVID nineteen.
            Call 555-123-4567 => Call five five five, one two three, four five six seven.
            Get v3.11.2 => Get v three point eleven point two.
            H2O and CO₂ in 3D => H two O and CO two in three D.
            So 6 * 7 = 42 and 9 - 4 > 3 => So six times seven equals forty two and nine minus four greater than three.
            The 100th and 42nd => The one hundredth and forty second.
            We are #1 in C++ and C# => We are number one in C plus plus and C sharp.
            R&D at AT&T => R and D at AT and T.
            World War II and Henry VIII => World War two and Henry the eighth.
            Then I left. So did I. Tom stayed. => Then I left. So did I. Tom stayed.
            Take vitamin C. It helps. => Take vitamin C. It helps.
            John F. Kennedy Jr. was there => John F Kennedy Junior was there.
            I left the U.K. Then I slept. => I left the U-K. Then I slept.
            St. Paul is on Main St. near us => Saint Paul is on Main Street near us.
            No. It is No. 5. => No. It is Number five.
            Cats vs. dogs, i.e., pets => Cats versus dogs, that is, pets.
            Mail ann.lee@example.org today => Mail ann dot lee at example dot org today.
            Open main.py or my_file => Open main dot py or my file.
            Rome (in Italy) is old - very old => Rome, in Italy, is old, very old.
            It was late—too late => It was late, too late.
            A <b>bold</b> <end_of_utterance> => A bold end of utterance.
            ~~Old~~ __new__ ![a cat](cat_(1).png) => Old new a cat.
            Café naïve 👩‍👩‍👧 ❤️ 1️⃣ => Café naïve one.
            """)
    void says(String text, String spoken) {
        assertThat(Phrases.spoken(Phrases.of(text))).isEqualTo(spoken);
    }
}
