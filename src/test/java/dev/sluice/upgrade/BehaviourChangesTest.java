package dev.sluice.upgrade;

import static dev.sluice.testing.Documents.each;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Catalog;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.upgrade.BehaviourChanges.PublishedFlow;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class BehaviourChangesTest {
    private static List<String> touching(TestFlow flow) {
        CatalogSnapshot snapshot = App.bean(Catalog.class).snapshot();
        CatalogSnapshot.FlowVersion version = snapshot.flows().get(flow.name());
        var published = new PublishedFlow(snapshot, version, version.document(), false);
        return BehaviourChanges.all(false).stream()
                .filter(change -> change.touches().test(published))
                .map(BehaviourChanges.Change::title)
                .toList();
    }

    @Test
    void aFlowIsNamedOnlyForWhatTouchesIt() {
        String things = App.objectClass(
                "{properties: [{name: 'n', type: 'integer'}], permissions: [{role: 'reader', operations: ['read']}]}");
        BiFunction<String, String, TestFlow> flow = (role, nodes) -> App.flow(
                "{runBy: ['%s'], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}%s]}",
                role, things, nodes);
        String persist = ", {id: 'save', type: 'persistObjects', dataSources: ['s']}";

        assertThat(touching(flow.apply("reader", ", {id: 'new', type: 'createObjects', dataSource: 's'}" + persist)))
                .isEmpty();
        assertThat(touching(flow.apply(
                        "reader", ", {id: 'set', type: 'updateObjects', dataSource: 's', values: {n: 1}}" + persist)))
                .containsExactly("A save fails if someone else changed the value first");
        assertThat(touching(flow.apply("other", ""))).containsExactly("A read with no grant fails");
    }

    @Test
    void anUpsertAfterAReadIsNamedAndSoIsAnAgentWhoseDataSourceNoNodeSaves() {
        String things = App.objectClass("{properties: [{name: 'key', type: 'string', unique: true}]}");
        TestFlow flow =
                App.flow("""
                {dataSources: [{name: 's', class: '%1$s'}, {name: 't', class: '%1$s'}], nodes: [
                  {id: 'read', type: 'readObjects', dataSource: 's'},
                  {id: 'agent', type: 'agent', model: '%2$s', task: 'File it.', tools: [{type: 'dataSource', dataSource: 't', operations: ['create', 'persist']}]},
                  {id: 'save', type: 'persistObjects', dataSources: ['s'], upsertBy: 'key'}]}""", things, FakeModel.that(FakeTurn.says("Done.")).name());
        assertThat(touching(flow))
                .containsExactly(
                        "A save fails if someone else changed the value first",
                        "Agents are reminded of unsaved changes");
    }

    @Test
    void aMemoryToolIsNamedOnlyIfItWritesAndLeavesPersonalOut() {
        FakeModel model = FakeModel.that(FakeTurn.says("Done."));
        String tool = "{tools: [{type: 'memory', namespaces: ['notes'], %s}]}";
        assertThat(touching(model.flow(tool.formatted("write: true"), "{}")))
                .containsExactly("Memory is personal by default");
        assertThat(touching(model.flow(tool.formatted("write: true, personal: true"), "{}")))
                .isEmpty();
        assertThat(touching(model.flow(tool.formatted("write: false"), "{}"))).isEmpty();
    }

    @Test
    void anAgentWithAWayOutIsNamed() {
        FakeModel model = FakeModel.that(FakeTurn.says("Done."));
        assertThat(touching(model.flow("{tools: [{type: 'web'}]}", "{}")))
                .containsExactly("Outside text can't choose where an agent's calls go");
        assertThat(touching(model.flow("{tools: [{type: 'web', hosts: ['example.com']}]}", "{}")))
                .isEmpty();
    }

    @Test
    void aNewInstallationIsToldNothing() {
        assertThat(each(App.ADMIN.items("notifications"), "title")).noneMatch(title -> title.contains("upgraded"));
    }
}
