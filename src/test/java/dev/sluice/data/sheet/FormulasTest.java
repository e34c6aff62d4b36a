package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormulasTest {
    private static String escaped(String name, String text) {
        return new String(Formulas.escape(name, text.getBytes(UTF_8)), UTF_8);
    }

    /** A caret stands where an apostrophe must go. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,n\r\n^=1+1,-5\r\n^@SUM(A1),+1.5e3\n^-2+3,^+cmd|x",
                "\uFEFF^=A1,b\n",
                "a,b\n\"^=HYPERLINK(\"\"x\"\")\",\"one,\n=two\"\n\"^\"=1,^ =2",
                "a;b\n-1 234,50;^=1\nwell, -ish;x,^=1",
                "a,b\nthen; -so,x;^=1,y;^-cmd(1)",
                "a|b\n1|^=1",
                "sep=:\na:^=1",
                "a,b\n'=1,^＝1,^\t=1",
                "a,b\n\"never closed,^=1\n^=2",
                "one\n^=1\n\n"
            })
    void aFormulaGetsAnApostropheAndNothingElseChanges(String marked) {
        String wanted = marked.replace('^', '\'');
        assertThat(escaped("Report.CSV", marked.replace("^", ""))).isEqualTo(wanted);
        assertThat(escaped("report.csv", wanted)).isEqualTo(wanted);
    }

    @Test
    void theEndingAndTheEncodingAreHeeded() {
        assertThat(escaped("a.tsv", "hi, =you\t=1")).isEqualTo("hi, =you\t'=1");
        assertThat(escaped("a.txt", "=1")).isEqualTo("=1");
        for (Charset charset : List.of(StandardCharsets.UTF_16, StandardCharsets.ISO_8859_1))
            assertThat(Formulas.escape("a.csv", "å,=1".getBytes(charset))).isEqualTo("å,'=1".getBytes(charset));
    }
}
