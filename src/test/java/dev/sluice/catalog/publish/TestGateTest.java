package dev.sluice.catalog.publish;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TestGateTest {
    private final TestFlow called = App.flow(giving("A"));

    private static JsonNode giving(String value) {
        return json(
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}",
                value);
    }

    private JsonNode calling() {
        return json(
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main', outputs: {out: 'out'}}]}",
                called.name());
    }

    /** One whose every replay is followed by that work, as if someone else did it meanwhile. */
    private static Publisher interruptedBy(Runnable meanwhile) {
        TestRunner real = App.bean(TestRunner.class);
        return new Publisher(
                App.bean(Database.class),
                real,
                new ChangeRunner(
                        App.bean(Database.class),
                        App.bean(Catalog.class),
                        App.bean(Cluster.class),
                        List.of(),
                        new TestRunner() {
                            @Override
                            public void check(JsonNode recording) {
                                real.check(recording);
                            }

                            @Override
                            public Optional<String> failure(
                                    KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
                                Optional<String> failure = real.failure(test, snapshot, version);
                                meanwhile.run();
                                return failure;
                            }

                            @Override
                            public KeptTest withoutCredentials(
                                    KeptTest test,
                                    CatalogSnapshot snapshot,
                                    List<CatalogSnapshot.FlowVersion> versions) {
                                return real.withoutCredentials(test, snapshot, versions);
                            }
                        },
                        App.bean(McpToolLists.class)));
    }

    private static User admin() {
        return App.bean(Users.class).find("admin").orElseThrow();
    }

    @Test
    void aCalledFlowThatChangesWhileTestsRunIsTestedToo() {
        TestFlow caller = App.flow(giving("A"));
        FinishedRun.of(caller.run()).keepAs("gives A");
        Publisher publisher = interruptedBy(
                () -> ADMIN.apply("flows", called.document(giving("B"))).ok());

        assertThatThrownBy(() -> publisher.apply(
                        admin(), Bundle.of("flows", caller.document(calling())), Publisher.Options.PUBLISH))
                .hasMessageContaining("fails its test");
        assertThat(caller.result()).isEqualTo(json("{out: 'A'}"));
    }

    @Test
    void otherPublishingGoesOnMeanwhileAndRepeatsNoTest() {
        TestFlow caller = App.flow(giving("A"));
        FinishedRun.of(caller.run()).keepAs("gives A");
        List<TestFlow> others = new ArrayList<>();

        interruptedBy(() -> others.add(App.flow("{}")))
                .apply(admin(), Bundle.of("flows", caller.document(calling())), Publisher.Options.PUBLISH);
        assertThat(others).hasSize(1);
        assertThat(caller.run().path("version").intValue()).isEqualTo(2);
    }

    @Test
    void aChangeThatBreaksACallersTestIsRefusedButOneThatFailedAlreadyHoldsUpNothing() {
        TestFlow caller = App.flow(calling());
        FinishedRun.of(caller.run()).keepAs("gives A");
        JsonNode breaking = Bundle.of("flows", called.document(giving("B")));

        assertThat(ADMIN.post("apply", breaking).refused(409)).contains(caller.name() + " fails its test");
        ADMIN.post("apply?force=true", breaking).ok();
        ADMIN.apply("flows", called.document(giving("C"))).ok();
    }

    @Test
    void aClassIsHeldToTheTestsOfItsFlowsAndARenameOnlyWarns() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string', default: 'A'}]}");
        TestFlow flow = App.flow(
                "{dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'add', type: 'createObjects', dataSource: 's', values: {}}]}",
                things);
        FinishedRun.of(flow.run()).keepAs("makes one");

        assertThat(ADMIN.apply(
                                "classes",
                                json(
                                        "{name: '%s', properties: [{name: 'title', type: 'string', default: 'B'}]}",
                                        things))
                        .refused(409))
                .contains("makes one");
        assertThat(ADMIN.apply(
                                "classes",
                                json(
                                        "{name: '%s', properties: [{name: 'subject', renamedFrom: 'title', type: 'string', default: 'A'}]}",
                                        things))
                        .ok()
                        .path("warnings")
                        .toString())
                .contains("makes one");
    }

    @Test
    void aRenameLetsNoOtherChangePastATest() {
        TestFlow caller = App.flow(calling());
        FinishedRun.of(caller.run()).keepAs("gives A");
        var renamed = new TestFlow(unique("renamed"));
        Function<String, JsonNode> renaming =
                value -> renamed.document(giving(value)).asObject().put("renamedFrom", called.name());

        assertThat(ADMIN.apply("flows", renaming.apply("B")).refused(409)).contains(caller.name() + " fails its test");
        ADMIN.apply("flows", renaming.apply("A")).ok();
        assertThat(caller.result()).isEqualTo(json("{out: 'A'}"));
    }
}
