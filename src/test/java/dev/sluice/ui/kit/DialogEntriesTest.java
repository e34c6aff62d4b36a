package dev.sluice.ui.kit;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.vaadin.flow.component.html.Div;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DialogEntriesTest {
    private static final class Editor extends Div implements DocumentField {
        private JsonNode document;

        Editor(String document) {
            this.document = json(document);
        }

        @Override
        public JsonNode document() {
            return document;
        }

        @Override
        public void setDocument(JsonNode document) {
            this.document = document;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {a: 1, b: 1}                    | {a: 2, b: 1}                    | {a: 1}                                       | {a: 2}                                       |
            {a: 1}                          | {a: 2}                          | {a: 3}                                       | {a: 3}                                       | A
            {p: [{name: 'x'}]}              | {p: [{name: 'x', n: 1}]}        | {p: [{name: 'x'}, {name: 'y'}]}              | {p: [{name: 'x', n: 1}, {name: 'y'}]}        |
            {p: [{name: 'x'}, {name: 'y'}]} | {p: [{name: 'y'}, {name: 'x'}]} | {p: [{name: 'x', n: 1}, {name: 'y'}]}        | {p: [{name: 'y'}, {name: 'x', n: 1}]}        |
            {p: [{name: 'x'}]}              | {p: [{name: 'x', n: 1}]}        | {p: []}                                      | {p: []}                                      | X
            {grants: [{role: 'a'}]}         | {grants: [{role: 'a', n: 1}]}   | {grants: [{role: 'b'}]}                      | {grants: [{role: 'b'}]}                      | Grants
            """)
    void myChangesAreAddedToTheirsOrElseNamed(String first, String mine, String theirs, String merged, String leftOut) {
        var opened = new Editor(first);
        var entries = new DialogEntries(opened);
        opened.setDocument(json(mine));
        var current = new Editor(theirs);
        assertThat(entries.moveChangesTo(new DialogEntries(current)).stream().map(DialogEntries.LeftOut::label))
                .containsExactlyElementsOf(Stream.ofNullable(leftOut).toList());
        assertThat(current.document()).isEqualTo(json(merged));
    }
}
