package dev.sluice.nodes.logic;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.live.LiveRun;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CallsTest {
    @Test
    void objectsTravelWithTheirPendingChangesAndAreSavedOnce() {
        String things = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        JsonNode result = App.flow(json("""
                        {dataSources: [{name: 'mine', class: '%1$s'}, {name: 'back', class: '%1$s'}], returns: ['mine', 'back'], nodes: [
                          {id: 'make', type: 'createObjects', dataSource: 'mine', values: {name: 'new'}},
                          {id: 'call', type: 'runAction', action: 'saves', params: {given: '{{ mine }}'}, outputs: {given: 'back'}},
                          {id: 'save', type: 'persistObjects', dataSources: ['mine', 'back']}]}""", things), json("""
                        {name: 'saves', dataSources: [{name: 'given', class: '%s', input: true}], returns: ['given'], nodes: [
                          {id: 'change', type: 'updateObjects', dataSource: 'given', values: {name: 'changed'}}, {id: 'save', type: 'persistObjects', dataSources: ['given']}]}""", things)).result();
        assertThat(List.of(
                        result.at("/mine/0/name").stringValue(),
                        result.at("/back/0/name").stringValue()))
                .containsExactly("changed", "changed");
        assertThat(Documents.each(ADMIN.objects(things), "name")).containsExactly("changed");
    }

    @Test
    void aCallThatCannotWorkIsRefusedOnSave() {
        TestFlow other = App.flow(
                json("{params: [{name: 'n', type: 'integer', required: true}]}"),
                json("{name: 'hidden', private: true}"));
        assertThat(App.refusal("""
                {variables: [{name: 'out', type: 'json'}], nodes: [
                  {id: 'a', type: 'runFlow', flow: '%1$s', action: 'main', params: {m: 1}, outputs: {x: 'out'}},
                  {id: 'b', type: 'runFlow', flow: '%1$s', action: 'hidden'}, {id: 'c', type: 'runFlow', flow: 'nowhere', action: 'main'}]}""", other.name()))
                .map(problem -> problem.split(":", 2)[0])
                .containsExactlyInAnyOrder(
                        "nodes/0/params/m", "nodes/0/params", "nodes/0/outputs/x", "nodes/1/action", "nodes/2/flow");
    }

    @Test
    void anotherFlowsRunByHoldsForTheCaller() {
        TestFlow closed = App.flow("{}");
        for (boolean async : List.of(false, true)) {
            TestFlow caller = App.flow(
                    "{runBy: ['clerk'], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main', async: %s}]}",
                    closed.name(), async);
            assertThat(caller.error(App.user("clerk"), "{}")).startsWith("permission:");
        }
    }

    @Test
    void aRenamedFlowIsStillCalled() {
        TestFlow callee = App.flow("{}");
        TestFlow caller =
                App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", callee.name());
        ADMIN.apply(
                        "flows",
                        new TestFlow(Documents.unique("flow"))
                                .document(json("{}"))
                                .put("renamedFrom", callee.name()))
                .ok();
        assertThat(caller.result()).isEmpty();
    }

    @Test
    void anAsyncCallIsARunOfItsOwnThatACancelReaches() {
        TestFlow slow = App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        String parent = App.flow(
                        "{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                        slow.name())
                .run()
                .path("id")
                .stringValue();
        JsonNode children = ADMIN.items("runs?parent=" + parent);
        assertThat(Documents.each(children, "flow")).containsExactly(slow.name());
        assertThat(ADMIN.post("runs/" + parent + "/cancel", null)
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("succeeded");
        ADMIN.until("cancelled", children.get(0));
    }

    @Test
    void runsStartRunsAtMostFiveDeep() {
        var flow = new TestFlow(Documents.unique("flow"));
        ADMIN.apply(
                        "flows",
                        flow.document(json(
                                "{nodes: [{id: 'again', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                                flow.name())))
                .ok();
        flow.result();
        org.awaitility.Awaitility.await()
                .untilAsserted(() -> assertThat(Documents.each(ADMIN.items("runs?flow=" + flow.name()), "error/code"))
                        .containsExactly("limit", "", "", "", "", ""));
    }

    @Test
    void aResumedRunKeepsTheFlowsAndClassesThatItStartedWith() {
        String things = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        String makes =
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'm', type: 'createObjects', dataSource: 's', values: {%s}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}";
        TestFlow callee = App.flow(makes, things, "name: 'old'");
        LiveRun run = Crash.start(
                App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", callee.name()),
                Json.object(),
                begun -> {
                    ADMIN.apply(
                                    "classes",
                                    json(
                                            "{name: '%s', properties: [{name: 'title', renamedFrom: 'name', type: 'string'}]}",
                                            things))
                            .ok();
                    ADMIN.apply("flows", callee.document(json(makes, things, "title: 'new'")))
                            .ok();
                    begun.watch(_ -> begun.lease().abandon());
                });
        Crash.resumed(run);
        assertThat(Documents.each(ADMIN.objects(things), "title")).containsExactly("old");
    }

    @Test
    void anInputIsTheCopyThatWasPassed() {
        String things = App.objectClass("{properties: [{name: 'name', type: 'string'}]}", "{name: 'stored'}");
        TestFlow flow = App.flow(json("""
                        {dataSources: [{name: 'a', class: '%1$s'}, {name: 'b', class: '%1$s'}],
                         variables: [{name: 'fromA', type: 'string'}, {name: 'fromB', type: 'string'}],
                         nodes: [{id: 'ra', type: 'readObjects', dataSource: 'a'}, {id: 'rb', type: 'readObjects', dataSource: 'b'},
                                 {id: 'change', type: 'updateObjects', dataSource: 'b', values: {name: 'changed'}},
                                 {id: 'ca', type: 'runAction', action: 'first', params: {x: '{{ a }}'}, outputs: {name: 'fromA'}},
                                 {id: 'cb', type: 'runAction', action: 'first', params: {x: '{{ b }}'}, outputs: {name: 'fromB'}}]}""", things), json("""
                        {name: 'first', dataSources: [{name: 'x', class: '%s', input: true}], variables: [{name: 'name', type: 'string', default: '{{ x[0].name }}'}]}""", things));
        assertThat(flow.result()).isEqualTo(json("{fromA: 'stored', fromB: 'changed'}"));
    }
}
