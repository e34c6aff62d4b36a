package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bundle is an export of 0.1.0, and is never changed. Each of its flows does something that a later release does otherwise. */
class KeptTestsOfReleasesTest {
    @Test
    void theTestsThatWereKeptWithTheFirstReleaseStillPass() {
        var printed = new ByteArrayOutputStream();
        var out = new PrintStream(printed, true, UTF_8);
        int code = SluiceCommand.run(
                List.of("test-flows", "src/test/resources/kept-with-0.1.0.json"),
                Map.of(),
                InputStream.nullInputStream(),
                out,
                out);
        assertThat(printed.toString(UTF_8)).endsWith("16 tests, 0 failed.\n");
        assertThat(code).isZero();
    }
}
