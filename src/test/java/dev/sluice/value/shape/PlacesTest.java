package dev.sluice.value.shape;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacesTest {
    private final Places places = new Places(Bundle.class, json("""
        {classes: [{name: 'Ticket', properties: [{name: 'title'}, {name: 'customer'}], permissions: [{}, {}]}],
         flows: [{name: 'refunds', actions: [{name: 'main', triggers: [{type: 'schedule'}], nodes: [
           {id: 'a', type: 'if', label: 'Is it late?', then: [{id: 'b', type: 'setVariable', value: {dueDate: [{name: 'mine', label: 'Mine'}]}}]}]}]}]}"""));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /classes/0/properties/1/class | Ticket › customer › Class
        /classes/0/permissions/1/role | Ticket › Permissions 2 › Role
        /flows/0/actions/0/triggers/0/runAs | refunds › main › Schedule › Run as
        /flows/0/actions/0/nodes/0/then/0/value/dueDate/0/label | refunds › main › Is it late? › Set variable › Value › dueDate › 1 › label
        /flows/7/name | Flows 8 › Name
        """)
    void aPlaceIsNamedAsTheScreensLabelIt(String place, String name) {
        assertThat(places.name(place)).isEqualTo(name);
    }

    @Test
    void aMessageHasLabelsForKeysButKeepsWhatItQuotes() {
        var problem = new Problem("/flows/0/actions/0/triggers/0/runAs", "Put \"runBy\" in the action's runBy.");
        assertThat(places.message(problem)).isEqualTo("Put \"runBy\" in the action's Run by.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Set thisChatOnly.             | Set This chat only.
        This needs a timestampHeader. | This needs a Timestamp header.
        Use createFile.               | Use Create file.
        Use isNotEmpty.               | Use “is not empty”.
        It has no dueDate.            | It has no dueDate.
        """)
    void aWordFromAnywhereInAFlowGetsItsLabel(String message, String shown) {
        assertThat(places.message(new Problem("/flows/0", message))).isEqualTo(shown);
    }

    @Test
    void anAuthorsOwnWordIsNotTakenForAKey() {
        var own = new Places(Bundle.class, json("{flows: [{name: 'maxCost', label: '{{ maxTokens }}'}]}"));
        assertThat(own.message(new Problem("/flows/0/label", "maxCost has no maxTokens.")))
                .isEqualTo("maxCost has no maxTokens.");
    }

    @Test
    void withoutItsDocumentAProblemNamesItsField() {
        assertThat(Failure.validationAt("/sharedWith/2", "This must be one word.")
                        .reasons())
                .containsExactly("Shared with: This must be one word.");
    }
}
