package dev.sluice.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;

class CutOffFormTest {
    @Test
    void aFormThatEndsInsideAFileIsRefusedAsMalformed() {
        String path = Documents.unique("hook");
        TestFlow flow = App.flow(
                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 'files', class: '%s', input: true}]}",
                path, App.objectClass("{file: true}"));
        byte[] form =
                "--part\r\nContent-Disposition: form-data; name=files; filename=a.txt\r\n\r\nThe start".getBytes(UTF_8);
        assertThat(App.ADMIN
                        .send("POST", "/hooks/" + path, form, "Content-Type", "multipart/form-data; boundary=part")
                        .refused(400))
                .isEqualTo("This is not a whole multipart form.");
        assertThat(flow.allRuns()).isEmpty();
    }
}
