package dev.sluice.run.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.journal.RunListener;
import java.util.List;
import org.junit.jupiter.api.Test;

class FollowedTextTest {
    private final FollowedText text = new FollowedText();

    private List<String> given(int offset, String piece) {
        return text.take(new RunBroadcaster.News.Text(new RunListener.Text("agent/1", "agent", piece), offset)).stream()
                .map(update -> ((RunUpdate.TextDelta) update).text())
                .toList();
    }

    @Test
    void aTailWaitsForItsStartAndARepeatAddsOnlyWhatIsNew() {
        assertThat(given(4, "two ")).isEmpty();
        assertThat(List.of(text.takeGap(), text.takeGap())).containsExactly(true, false);
        assertThat(given(0, "One two ")).containsExactly("One two ");
        assertThat(given(0, "One ")).isEmpty();
        assertThat(given(4, "two three")).containsExactly("three");
        assertThat(text.takeGap()).isFalse();
    }

    @Test
    void aResumedRunBeginsItsReplyAnew() {
        given(0, "One");
        assertThat(text.withdrawAll()).containsExactly(new RunUpdate.TextWithdrawn("agent", "agent/1"));
        assertThat(given(0, "Uno")).containsExactly("Uno");
    }
}
