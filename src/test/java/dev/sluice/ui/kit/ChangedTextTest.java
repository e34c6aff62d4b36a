package dev.sluice.ui.kit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ChangedTextTest {
    private static final String SAME = "The same words again. ".repeat(50);

    private static String shown(String text, String other) {
        return ChangedText.excerpt(ChangedText.parts(text, other)).stream()
                .map(part -> part.differs() ? "[" + part.text() + "]" : part.text())
                .collect(joining());
    }

    @Test
    void everyDifferenceInALongTextIsShownAndTheRestIsFolded() {
        String before = SAME + "Pay 30 euros. " + SAME + "Due in May. " + SAME;
        String after = SAME + "Pay 35 euros. " + SAME + "Due in late June. " + SAME;

        assertThat(shown(before, after))
                .startsWith("…")
                .contains("Pay [30] euros", " … ", "Due in [May].")
                .endsWith("…")
                .hasSizeLessThan(220);
        assertThat(shown(after, before)).contains("Pay [35] euros", "Due in [late June].");
    }

    @Test
    void aDifferenceThatCannotBeSeenIsNamed() {
        assertThat(shown("Acme ", "Acme")).isEqualTo("Acme[‹space›]");
        assertThat(shown("Acme\u00a0Ltd", "Acme Ltd")).isEqualTo("Acme[‹no-break space›]Ltd");
        assertThat(shown("Acme Ltd", "Acme Inc")).isEqualTo("Acme Ltd");
    }

    @Test
    void anAdditionIsMarkedInBothVersions() {
        assertThat(shown(SAME + "More.", SAME)).endsWith("again. [More.]");
        assertThat(shown(SAME, SAME + "More.")).endsWith("again. []");
    }

    @Test
    void aTextWithoutSpacesIsShownFromItsDifference() {
        assertThat(shown("x".repeat(900) + "A", "x".repeat(900) + "B"))
                .endsWith("A]")
                .hasSizeLessThan(80);
        assertThat(shown("😀".repeat(500) + "😁", "😀".repeat(500) + "😂")).endsWith("😀[😁]");
    }

    @Test
    void thePartsAlwaysMakeUpTheTextAndWhatIsUnmarkedIsInTheOtherToo() {
        var random = new Random(1);
        List<String> words = List.of("a", "b", "cc", " ", " ", ".", "😀", "😁");
        Supplier<String> any = () -> random.ints(random.nextInt(random.nextBoolean() ? 8 : 600), 0, words.size())
                .mapToObj(words::get)
                .collect(joining());
        for (int i = 0; i < 500; i++) {
            String text = any.get();
            String other = any.get();
            List<TextDifference.Part> parts = TextDifference.of(text, other);

            assertThat(parts.stream().map(TextDifference.Part::text).collect(joining()))
                    .isEqualTo(text);
            assertThat(parts.stream().anyMatch(TextDifference.Part::differs)).isEqualTo(!text.equals(other));
            assertThat(parts).allMatch(part -> part.differs() || other.contains(part.text()));
        }
    }
}
