package dev.sluice.flow.provenance;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.connect.McpFunction;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class InferredTargetsTest {
    private static List<String> targets(String tool, String properties, String annotations) {
        ObjectNode schema = Json.object().set("properties", json(properties));
        schema.set("required", Json.of(schema.get("properties").propertyNames()));
        var hints =
                McpFunction.Hints.of(Json.object().set("inputSchema", schema).set("annotations", json(annotations)));
        return new InferredTargets(tool, schema, hints)
                .targets().stream().map(Target::name).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " | ", quoteCharacter = '~', textBlock = """
            sendMail | {toRecipients: {}, cc: {}, subject: {}, body: {}} | {} | toRecipients cc
            notify | {who: {anyOf: [{items: {format: 'email'}}]}, where: {format: 'uri'}, what: {}} | {} | who where
            send | {message: {properties: {to: {items: {properties: {name: {}, address: {}}}}, text: {}}}} | {} | message.to.address
            slack_post_message | {channel_id: {}, text: {}} | {} | channel_id
            create_payout | {iban: {}, accountNumber: {}, amount: {}} | {} | iban accountNumber
            write_file | {path: {}, content: {}} | {destructiveHint: true} | path
            tidy | {what: {}, reason: {}, force: {type: 'boolean'}} | {destructiveHint: true} | what
            issues_delete | {issueId: {}, note: {}} | {} | issueId
            find_and_delete | {ids: {}} | {} | ids
            book_table | {place: {}, start_time: {}, seats: {type: 'integer'}} | {} | place
            set_password | {new_password: {}} | {} | new_password
            get_page | {url: {}, user: {}} | {readOnlyHint: true} | url
            get_order | {id: {}, customer_email: {}} | {} | ~~
            create_report | {date_from: {}, date_to: {}, channel: {enum: ['web', 'shop']}} | {} | ~~
            """)
    void aToolsTargetsAreToldFromItsSchema(String tool, String properties, String annotations, String expected) {
        assertThat(targets(tool, properties, annotations)).containsExactlyElementsOf(Texts.words(expected));
    }

    @Test
    void soAreThoseOfAPlugInsFunctionUnlessItNamesThem() {
        ToolFunction text = ToolFunction.of(
                "send_text",
                "",
                List.of(ToolArgument.text("to", 20, "", true), ToolArgument.text("line", 20, "", true)),
                (_, _) -> "");
        assertThat(text.exposure().targets()).extracting(Target::name).containsExactly("to");
        assertThat(text.withTargets(List.of("line")).exposure().targets())
                .extracting(Target::name)
                .containsExactly("line");
        assertThatThrownBy(() -> text.withTargets(List.of("lnie"))).hasMessage("send_text has no argument lnie");
    }
}
