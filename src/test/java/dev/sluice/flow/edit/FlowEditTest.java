package dev.sluice.flow.edit;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.catalog.Bundle;
import dev.sluice.flow.Block;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Node;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FlowEditTest {
    private static final String NODES = "/actions/0/nodes/";
    private static final CatalogSnapshot CATALOG = Bundle.snapshotOf(json("""
        {format: 1, classes: [
          {name: 'Ticket', properties: [{name: 'title', type: 'string'}]},
          {name: 'Note', properties: [{name: 'text', type: 'string'}]}]}"""));

    private final CheckedFlow flow = check(json("""
        {name: 'example', actions: [
          {name: 'main', variables: [{name: 'n', type: 'integer'}], nodes: [
            {id: 'log', type: 'log', message: '{{ n }}'},
            {id: 'each', type: 'forEach', items: [1], nodes: [{id: 'stop', type: 'break'}]},
            {id: 'agent', type: 'agent', task: 'Help.'}]},
          {name: 'other'}]}"""));

    private static CheckedFlow check(JsonNode document) {
        return CheckedFlow.of(document, CATALOG, SchemaChanges.NONE, Optional.empty());
    }

    private static CheckedFlow edited(CheckedFlow flow, FlowEdit edit) {
        return check(edit.apply(flow).document());
    }

    private static List<String> ids(Object part) {
        return Shapes.all(Node.class, part).map(Node::id).toList();
    }

    @Test
    void anInsertedNodeGetsAFreeIdAndIsSelected() {
        FlowEdit.Result result = new FlowEdit.Insert(NODES + "1/nodes/0", json("{type: 'log'}")).apply(flow);
        assertThat(ids(check(result.document()).flow())).containsExactly("log", "each", "log2", "stop", "agent");
        assertThat(result.selected()).isEqualTo(NODES + "1/nodes/0");
    }

    @Test
    void aMoveGivesThePlaceThatTheNodeHasAfterwards() {
        FlowEdit.Result result = new FlowEdit.Move(NODES + "0", NODES + "1/nodes/1").apply(flow);
        assertThat(result.selected()).isEqualTo(NODES + "0/nodes/1");
        assertThat(result.document().at(result.selected()))
                .isEqualTo(flow.document().at(NODES + "0"));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "2, 1", "1/nodes/0, 1/nodes"})
    void aRemovalSelectsWhatIsNearest(String removed, String selected) {
        assertThat(new FlowEdit.Remove(NODES + removed).apply(flow).selected()).isEqualTo(NODES + selected);
    }

    @Test
    void aPastedNodeBringsTheDeclarationsThatItUses() {
        CopiedNode copied =
                CopiedNode.of(flow, flow.partAt(NODES + "0", Node.class).orElseThrow());
        JsonNode other = new FlowEdit.Paste("/actions/1/nodes/0", copied.json())
                .apply(flow)
                .document()
                .at("/actions/1");
        assertThat(other.path("variables")).isEqualTo(json("[{name: 'n', type: 'integer'}]"));
        assertThat(other.at("/nodes/0")).isEqualTo(flow.document().at(NODES + "0"));
    }

    @Test
    void aToolOnAnotherDataSourceLosesItsSelectedProperties() {
        CheckedFlow both = edited(
                edited(flow, new FlowEdit.AddClassTool(NODES + "2", "Ticket")),
                new FlowEdit.AddClassTool(NODES + "2", "Note"));
        String tool = NODES + "2/tools/0";
        assertThat(both.document().at(tool + "/properties")).contains(Json.of("title"));
        JsonNode changed = new FlowEdit.Set(tool + "/dataSource", Json.of("notes"))
                .apply(both)
                .document();
        assertThat(changed.at(tool))
                .isEqualTo(json("{type: 'dataSource', dataSource: 'notes', operations: ['query']}"));
    }

    @Test
    void aGroupGoesWithItsLastSettingAndItsNewVariableStays() {
        String output = NODES + "2/outputs/lastMessage";
        CheckedFlow declared = edited(flow, new FlowEdit.SetToNewVariable(output, Type.STRING, false));
        assertThat(declared.document().at(output)).isEqualTo(Json.of("lastMessage"));
        JsonNode cleared = new FlowEdit.Set(output, null).apply(declared).document();
        assertThat(cleared.at(NODES + "2").has("outputs")).isFalse();
        assertThat(cleared.at("/actions/0/variables/1")).isEqualTo(json("{name: 'lastMessage', type: 'string'}"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
        {type: 'insert', path: 'nodes', node: {type: 'log'}} -> no place for a node
        {type: 'insert', path: '/actions/0/variables/0', node: {type: 'log'}} -> no place for a node
        {type: 'insert', path: '/actions/0/nodes/4', node: {type: 'log'}} -> past the end of its list, which has 3 nodes
        {type: 'insert', path: '/actions/0/nodes/0', node: {type: 'nothing'}} -> no type of node
        {type: 'move', path: '/actions/0/nodes/9', to: '/actions/0/nodes/0'} -> no node at
        {type: 'move', path: '/actions/0/nodes/1', to: '/actions/0/nodes/1/nodes/0'} -> can't be moved
        {type: 'move', path: '/actions/0/nodes/1/nodes/0', to: '/actions/0/nodes/0'} -> can't be moved
        {type: 'move', path: '/actions/0/nodes/0', to: '/actions/1/nodes/0'} -> can't be moved
        {type: 'remove', path: ''} -> no item of a list
        {type: 'remove', path: '/actions/0/name'} -> no item of a list
        {type: 'duplicate', path: '/actions/0'} -> no node at
        {type: 'paste', path: '/actions/0/nodes/0', copied: {}} -> not a node that the designer copied
        {type: 'addTool', path: '/actions/0/nodes/0', tool: {}} -> takes no tools
        {type: 'declare', path: '/actions', item: {name: 'MAIN'}} -> Another action is already called
        {type: 'declare', path: '/actions/0/params', item: {name: 'n'}} -> Something in this action is already called
        {type: 'declare', path: '/actions/2/params', item: {name: 'x'}} -> no list of declarations
        {type: 'set', path: '', value: 1} -> no place in a flow
        {type: 'set', path: '/actions/7/label', value: 'x'} -> nothing at "/actions/7"
        {type: 'setToNewVariable', path: '/label', variableType: 'string'} -> not inside an action
        {type: 'rename', path: '/name', to: 'x'} -> is not the name of
        """)
    void anEditThatDoesNotFitSaysWhy(String given, String why) {
        record Body(FlowEdit edit) {}
        FlowEdit edit = Shapes.read(Body.class, json("{edit: %s}", given)).edit();
        assertThatThrownBy(() -> edit.apply(flow)).isInstanceOf(Failure.class).hasMessageContaining(why);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void noEditLosesOrDoublesANodeOrChangesItsInput(long seed) {
        var random = new Random(seed);
        CheckedFlow now = flow;
        for (int step = 0; step < 60; step++) {
            CheckedFlow before = now;
            JsonNode input = before.document().deepCopy();
            List<Node> nodes =
                    Shapes.all(Node.class, before.flow().actions().getFirst()).toList();
            Node node = nodes.get(random.nextInt(nodes.size()));
            String place = before.placeOf(node);
            List<Block> lanes =
                    Shapes.all(Block.class, before.flow().actions().getFirst()).toList();
            Block lane = lanes.get(random.nextInt(lanes.size()));
            String slot = Json.pointer(
                    before.placeOf(lane), random.nextInt(lane.nodes().size() + 1));
            List<String> kept = new ArrayList<>(ids(before.flow()));
            int added = 0;
            FlowEdit edit = new FlowEdit.Set(place + "/label", Json.of("Step " + step));
            int choice = random.nextInt(7);
            if (choice == 0) {
                edit = new FlowEdit.Insert(
                        slot, json("{type: 'if', then: [{id: 'log', type: 'log'}], else: [{type: 'log'}]}"));
                added = 3;
            } else if (choice <= 2 && nodes.size() < 40) {
                edit = choice == 1
                        ? new FlowEdit.Duplicate(place)
                        : new FlowEdit.Paste(slot, CopiedNode.of(before, node).json());
                added = ids(node).size();
            } else if (choice == 3 && ids(node).size() < nodes.size()) {
                edit = new FlowEdit.Remove(place);
                kept.removeAll(ids(node));
            } else if (choice <= 5 && new NodeSlots(before).accepts(slot, node)) {
                edit = new FlowEdit.Move(place, slot);
            }

            FlowEdit.Result result = edit.apply(before);
            now = check(result.document());

            assertThat(before.document()).as("the input of %s", edit).isEqualTo(input);
            assertThat(ids(now.flow()))
                    .as("after %s", edit)
                    .doesNotHaveDuplicates()
                    .containsAll(kept)
                    .hasSize(kept.size() + added);
            assertThat(result.document().at(result.selected()).isMissingNode())
                    .as("selection of %s", edit)
                    .isFalse();
            if (edit instanceof FlowEdit.Move)
                assertThat(result.document().at(result.selected())).isEqualTo(input.at(place));
        }
    }

    @Test
    void aUsersOwnJsonIsNeverTakenForSettings() {
        CheckedFlow own = edited(
                flow,
                new FlowEdit.Insert(
                        NODES + "0",
                        json(
                                "{type: 'setVariable', variable: 'n', value: {dataSource: 'a', properties: ['mine'], flow: 'f', actions: [1], inner: {only: 1}}}")));
        for (String key : List.of("dataSource", "flow"))
            own = edited(own, new FlowEdit.Set(NODES + "0/value/" + key, Json.of("b")));
        own = edited(own, new FlowEdit.Set(NODES + "0/value/inner/only", null));
        assertThat(own.document().at(NODES + "0/value"))
                .isEqualTo(json("{dataSource: 'b', properties: ['mine'], flow: 'b', actions: [1], inner: {}}"));
    }

    @Test
    void anotherChoiceClearsTheSettingsThatOnlyTheOldOneHad() {
        String auth = "/actions/0/triggers/0/auth";
        CheckedFlow hook = edited(flow, new FlowEdit.Declare("/actions/0/triggers", json("""
            {type: 'http', path: 'p', auth: {type: 'hmac', secret: 's', header: 'X-S', signed: '{timestamp}{body}', timestampHeader: 'X-T', timestampPrefix: 't=', toleranceSeconds: 60}}""")));
        assertThat(edited(hook, new FlowEdit.Set(auth + "/scheme", Json.of("stripe")))
                        .document()
                        .at(auth))
                .isEqualTo(json("{type: 'hmac', secret: 's', toleranceSeconds: 60, scheme: 'stripe'}"));
        // Text is cleared on the way to other text.
        assertThat(edited(hook, new FlowEdit.Set(auth + "/timestampHeader", null))
                        .document()
                        .at(auth)
                        .has("timestampPrefix"))
                .isTrue();
    }
}
