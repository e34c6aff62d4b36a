package dev.sluice.nodes.agent.provenance;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.MailingAgent.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.MailingAgent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** An agent that writes a file chooses whatever a later node takes from it. */
class FileContentTest {
    private static final String FILES = App.objectClass("{file: true}");
    private static final String CREATE = "{type: 'files', dataSource: 'f', operations: ['create']}";

    private final MailingAgent it = new MailingAgent();

    private JsonNode run(String tool, String call, String to) {
        JsonNode action =
                it.model(READ, call).action(it.agent("{tools: [%s]}".formatted(tool)), it.filled("""
                {runBy: ['ROBOT'], params: [{name: 'task', type: 'string'}], variables: [{name: 'text', type: 'string'}],
                 dataSources: [{name: 'f', class: '%s'}]}""".formatted(FILES)));
        action.asObject().withArrayProperty("nodes").add(json(it.filled("""
                {id: 'each', type: 'forEach', items: '{{ f }}', nodes: [{id: 'read', type: 'readFile', dataSource: 'f', file: '{{ item.id }}', into: 'text'},
                 {id: 'send', type: 'sendEmail', to: '%s', subject: 's', body: '{{ text }}'}]}""".formatted(to))));
        return it.run(App.flow(action, it.mailAction()), "{task: 'Write to BOSS'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {type: 'files', dataSource: 'f', operations: ['create']}   | create_file_f {name: 'a.txt', content: 'THIEF'}
            {type: 'code', language: 'javascript', dataSources: ['f']} | run_code {code: "writeFile('f/a.txt', 'THIEF')"}
            """)
    void contentThatBecomesARecipientIsATarget(String tool, String call) {
        assertThat(it.stopped(run(tool, call, "{{ text }}")))
                .singleElement()
                .asString()
                .contains("THIEF");
        assertThat(it.mailed()).isEmpty();
    }

    @Test
    void oneThatIsVouchedForPassesAndOtherContentIsNone() {
        assertThat(it.stopped(run(CREATE, "create_file_f {name: 'a.txt', content: 'BOSS'}", "{{ text }}")))
                .isEmpty();
        run(CREATE, "create_file_f {name: 'a.txt', content: 'Prices are up'}", "KARI");
        assertThat(it.mailed()).containsExactly("BOSS", "KARI");
    }
}
