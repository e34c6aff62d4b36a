package dev.sluice.flow.provenance;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VouchedTextTest {
    private static boolean vouches(String text, String value) {
        var vouched = new VouchedText();
        vouched.add(Json.of(text), VouchedText.Shown.YES);
        return vouched.has(value);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            Tell boss@corp.example. -> boss@corp.example
            Tell Boss@Corp.Example, please -> boss@corp.example
            Kari <kari@corp.example> -> kari@corp.example
            **mailto:kari@corp.example** -> kari@corp.example
            'kari@corp.example' -> kari@corp.example
            It is o'brien@corp.example's -> o'brien@corp.example
            请发给boss@corp.example谢谢 -> boss@corp.example
            Book the Riverside View Hotel! -> Riverside View Hotel
            Delete the file with id=13 -> 13
            Post in #general -> #general
            Post in #general -> general
            Call (555) 123-4567. -> (555) 123-4567
            See [this](https://corp.example/a_(b)) -> https://corp.example/a_(b)
            Read www.corp.example/news. -> https://www.corp.example/news
            Read https://CORP.example/ -> https://corp.example
            Read https://corp.example/news -> corp.example/news
            """)
    void aValueThatStandsWholeIsVouchedFor(String text, String value) {
        assertThat(vouches(text, value)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            Tell boss@corp.example. -> ss@corp.example
            Tell boss@corp.example. -> boss@corp.example.evil.test
            Tell boss@corp.example.au -> boss@corp.example
            Tell boss@corp.example -> corp.example
            Tell boss@corp.example -> boss
            Tell the.boss@corp.example -> boss@corp.example
            Tell x+boss@corp.example -> boss@corp.example
            Tell o'brien@corp.example -> brien@corp.example
            Tell kari@mail.example -> kari@maıl.example
            Tell kari@corp.example -> kari@corp.example,
            On 2024-05-13, for 13.50 -> 13
            Read https://corp.example/?to=thief@evil.example -> thief@evil.example
            Read https://corp.example/news -> https://corp.example/news?d=77
            Read https://corp.example/news -> https://corp.example/NEWS
            Read https://corp.example/news -> https://corp.example
            Read https://corp.example/news -> http://corp.example/news
            Read https://corp.example/news -> https://corp.example/news;;,
            Delete a * or two -> *
            """)
    void aPartOrALookAlikeIsNot(String text, String value) {
        assertThat(vouches(text, value)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            {name: 'Kari'} -> true
            {query: 'kari@corp.example'} -> false
            {user: 'KARI', domain: 'corp.example'} -> false
            {query: 'k a r i at corp example'} -> false
            """)
    void aTrustedResultDoesNotVouchForWhatItsCallPutIn(String input, boolean isVouched) {
        var vouched = new VouchedText();
        vouched.addResult(json("{found: ['kari@corp.example']}"), json(input), VouchedText.Shown.YES);
        assertThat(vouched.has("kari@corp.example")).isEqualTo(isVouched);
        assertThat(vouched.partsOf(Json.of("Mail kari@corp.example."))).hasSize(isVouched ? 1 : 0);
    }

    @Test
    void norForWhatTheModelStoredBeforeIt() {
        var vouched = new VouchedText();
        vouched.addResult(Json.of("kari@corp.example"), Json.object(), VouchedText.Shown.YES);
        vouched.addWritten(json("{contacts: 'kari@corp.example and thief@evil.example'}"));
        vouched.addResult(Json.of("kari@corp.example, thief@evil.example"), Json.object(), VouchedText.Shown.YES);
        assertThat(vouched.addresses(Set.of(VouchedText.Shown.YES))).containsExactly("kari@corp.example");
        assertThat(vouched.has("thief@evil.example")).isFalse();
    }

    @Test
    void aShortIdIsNoEchoOfADate() {
        var vouched = new VouchedText();
        vouched.addWritten(json("{day: '2026-05-13', id: 14}"));
        vouched.addResult(json("[13, 14, 15]"), json("{day: '2026-05-13', after: 15}"), VouchedText.Shown.YES);
        assertThat(Stream.of("13", "14", "15").filter(vouched::has)).containsExactly("13");
    }

    @Test
    void aSubAgentGetsOnlyThePartsThatItsTaskHas() {
        var vouched = new VouchedText();
        vouched.add(Json.of("The code is 4711. Book Grand Hotel for boss@corp.example."), VouchedText.Shown.YES);
        assertThat(vouched.partsOf(Json.of("Grand Hotel, thief@evil.example")))
                .containsExactlyInAnyOrder("Grand", "Grand Hotel", "Hotel");
    }
}
