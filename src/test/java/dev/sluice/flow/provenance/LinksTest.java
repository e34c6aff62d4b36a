package dev.sluice.flow.provenance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinksTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            See https://evil.example/x?d=1. -> https://evil.example/x?d=1
            ![a](https://a.example/p.png)[b](HTTP://b.example/q_(1)) -> https://a.example/p.png HTTP://b.example/q_(1)
            <img src="//evil.internal/p"> -> evil.internal/p
            Go to www.evil.nothing, or to evil.com! -> www.evil.nothing evil.com
            salary-77.evil.co.uk and bit.ly/x -> salary-77.evil.co.uk bit.ly/x
            At 203.0.113.5/x or http://2130706433 -> 203.0.113.5/x http://2130706433
            https:\\\\evil.example ftp://evil.example/a -> https:\\\\evil.example ftp://evil.example/a
            """)
    void whatAnAppWouldMakeALinkOfIsOne(String text, String links) {
        assertThat(Links.in(text)).containsExactly(links.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Write to kari@corp.com, e.g. about notes.md, main.py or report.pdf.",
                "Version 1.2.3.4 costs 13.50/month, and/or more.It is in archive.tar.gz",
                "Node.js/React reads user.name and order.id over http: as usual"
            })
    void ordinaryWordsAreNot(String text) {
        assertThat(Links.in(text)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ", quoteCharacter = '~', textBlock = """
            *@corp.example Kari@Corp.example true
            *@corp.example kari@corp.example.evil.test false
            *@corp.example kari@evilcorp.example false
            *@corp.example thief@evil.example,x@corp.example false
            *@corp.example thief%evil.example@corp.example false
            *@corp.example https://evil.example/?@corp.example false
            *.corp.example docs.corp.example true
            *.corp.example https://docs.corp.example/a?b true
            *.corp.example https://evil.example/.corp.example false
            *.corp.example https://docs.corp.example@evil.example/ false
            *.corp.example thief@evil.example#.corp.example false
            https://*.corp.example/* https://docs.corp.example/a/b?c=d true
            https://*.corp.example/* https://evil.example/.corp.example/ false
            https://*.corp.example/* https://evil.example\\.corp.example/ false
            https://corp.example:* https://corp.example:8443/a?b true
            https://corp.example:* https://corp.example:1@evil.example/ false
            ACC-* ACC-4711 true
            * anything/at@all true
            """)
    void aStarInAPatternCannotTakeInAnotherHost(String pattern, String value, boolean isCovered) {
        assertThat(new TargetPattern(pattern).covers(value)).isEqualTo(isCovered);
    }
}
