package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DraftEditsTest {
    private final TestFlow flow = App.flow("{nodes: [{id: 'log', type: 'log', message: 'Hello'}]}");
    private final JsonNode before = flow.draft();

    private Client.Answer edit(String... edits) {
        return ADMIN.post(
                "flows/" + flow.name() + "/draft/edits",
                json("{edits: [%s], revision: %s}", String.join(", ", edits), before.path("revision")));
    }

    @Test
    void eachEditSeesThoseBeforeItAndAllAreOneRevision() {
        JsonNode edited = edit(
                        "{type: 'duplicate', path: '/actions/0/nodes/0'}",
                        "{type: 'set', path: '/actions/0/nodes/1/message', value: 'Bye'}",
                        "{type: 'move', path: '/actions/0/nodes/1', to: '/actions/0/nodes/0'}")
                .ok();

        assertThat(Documents.each(edited.at("/flow/actions/0/nodes"), "message"))
                .containsExactly("Bye", "Hello");
        assertThat(edited.path("selected"))
                .isEqualTo(json("['/actions/0/nodes/1', '/actions/0/nodes/1/message', '/actions/0/nodes/0']"));
        assertThat(edited.path("revision").intValue())
                .isEqualTo(before.path("revision").intValue() + 1);
        assertThat(flow.draft().path("flow")).isEqualTo(edited.path("flow"));
        assertThat(edit("{type: 'remove', path: '/actions/0'}").refused(409)).contains("changed elsewhere");
    }

    @Test
    void oneEditThatDoesNotFitSavesNone() {
        String remove = "{type: 'remove', path: '/actions/0/nodes/0'}";
        assertThat(edit(remove, remove).is(422).path("problems"))
                .isEqualTo(
                        json("[{path: '/edits/1', message: 'There is no item of a list at \"/actions/0/nodes/0\".'}]"));
        assertThat(flow.draft()).isEqualTo(before);
    }

    @Test
    void theNumberOfEditsAndTheDraftsGrowthAreLimited() {
        String duplicate = "{type: 'duplicate', path: '/actions/0/nodes/0'}";
        assertThat(edit(Collections.nCopies(101, duplicate).toArray(String[]::new))
                        .refused(422))
                .contains("1 to 100 edits");
        String note = "{type: 'set', path: '/actions/0/nodes/0/note', value: '%s'}".formatted("x".repeat(3 << 20));
        assertThat(edit(note, duplicate).refused(422)).contains("at most 4 MB");
        String deep = "{type: 'set', path: '%s', value: [[[[1]]]]}".formatted("/a".repeat(198));
        assertThat(edit(deep).refused(422)).contains("200 levels deep");
    }

    @Test
    void noEditMayNameAClassThatItsAuthorMayNotUseEvenIfALaterOneRemovesIt() {
        String hidden = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        Client builder = App.user("builder");
        String name = Documents.unique("own");
        builder.post("flows", json("{name: '%s', actions: [{name: 'main'}]}", name))
                .is(201);
        builder.post("flows/" + name + "/draft/edits", json("""
        {revision: 1, edits: [
          {type: 'declare', path: '/actions/0/dataSources', item: {name: 'all', class: '%s'}},
          {type: 'remove', path: '/actions/0/dataSources/0'}]}""", hidden)).is(403);
    }

    @Test
    void openApiKeepsTheNameFlowEditForSavingADraft() {
        JsonNode schemas = ADMIN.get("openapi.json").ok().at("/components/schemas");
        assertThat(schemas.at("/FlowEdit/properties").propertyNames()).containsExactly("flow", "revision");
        assertThat(schemas.at("/DraftEdit/oneOf")).hasSize(FlowEdit.class.getPermittedSubclasses().length);
    }
}
