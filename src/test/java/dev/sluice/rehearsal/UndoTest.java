package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.testing.Waits;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class UndoTest {
    @Test
    void itSparesWhatSomeoneChangedSinceAndSaysWhatStaysSent() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun run = FinishedRun.of(closing.flow().run());
        closing.edit(0, "{title: 'Renamed'}");
        closing.edit(1, "{status: 'urgent'}");
        assertThat(each(run.preview().path("conflicts"), "id"))
                .containsExactly(closing.ids().get(1));
        JsonNode outcome = run.post("undo").ok();
        assertThat(outcome.path("undone").intValue()).isEqualTo(3);
        assertThat(each(outcome.path("conflicts"), "id"))
                .containsExactly(closing.ids().get(1));
        assertThat(each(outcome.path("stays"), "kind")).containsExactly("http", "email");
        assertThat(closing.statuses()).containsExactly("open", "urgent", "open");
        assertThat(each(ADMIN.objects(closing.tickets()), "title")).startsWith("Renamed");
        assertThat(run.post("undo").refused(409)).contains("undone already");
    }

    @Test
    void anObjectListsTheRunsThatChangedIt() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun rehearsal = FinishedRun.rehearsalOf(closing.flow());
        Supplier<List<String>> runs =
                () -> each(ADMIN.items("runs?object=" + closing.ids().getFirst()), "id");
        assertThat(runs.get()).isEmpty();
        rehearsal.post("commit").ok();
        closing.edit(0, "{status: 'open'}");
        FinishedRun real = FinishedRun.of(closing.flow().run());
        assertThat(runs.get()).containsExactly(real.id(), rehearsal.id());
    }

    @Test
    void deletedFilesComeBackWithTheirBytesAndCreatedOnesGo() {
        String files = App.objectClass("{file: true}");
        String id = ADMIN.upload(files, "old.txt", "old words".getBytes(UTF_8))
                .ok()
                .path("id")
                .stringValue();
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'files', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'files'},
                  {id: 'drop', type: 'deleteObjects', dataSource: 'files'}, {id: 'make', type: 'createFile', dataSource: 'files', name: 'new.txt', content: 'new words'},
                  {id: 'save', type: 'persistObjects', dataSources: ['files']}]}""", files);
        Supplier<List<String>> contents = () -> each(ADMIN.objects(files), "id").stream()
                .map(one -> ADMIN.get("classes/%s/objects/%s/content".formatted(files, one))
                        .text())
                .toList();
        for (boolean isRehearsed : List.of(false, true)) {
            FinishedRun run = isRehearsed ? FinishedRun.rehearsalOf(flow) : FinishedRun.of(flow.run());
            if (isRehearsed) {
                assertThat(contents.get()).containsExactly("old words");
                run.post("commit").ok();
            }
            assertThat(contents.get()).containsExactly("new words");
            assertThat(run.post("undo").ok().path("undone").intValue()).isEqualTo(2);
            assertThat(contents.get()).containsExactly("old words");
            assertThat(each(ADMIN.objects(files), "id")).containsExactly(id);
        }
    }

    @Test
    void whatSomeoneHasSinceReferredToStays() {
        String customers = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'reference', class: '%s'}]}".formatted(customers));
        FinishedRun run = FinishedRun.of(App.flow("""
                {dataSources: [{name: 'customers', class: '%s'}, {name: 'orders', class: '%s'}], nodes: [
                  {id: 'two', type: 'createObjects', dataSource: 'customers', values: [{name: 'Ada'}, {name: 'Bo'}]},
                  {id: 'order', type: 'createObjects', dataSource: 'orders', values: {customer: '{{ customers[0].id }}'}},
                  {id: 'save', type: 'persistObjects', dataSources: ['customers', 'orders']}]}""", customers, orders).run());
        String bo = ADMIN.objects(customers)
                .valueStream()
                .filter(one -> one.path("name").stringValue().equals("Bo"))
                .findFirst()
                .orElseThrow()
                .path("id")
                .stringValue();
        ADMIN.post("classes/" + orders + "/objects", json("{customer: '%s'}", bo))
                .ok();
        assertThat(each(run.post("undo").ok().path("conflicts"), "id")).containsExactly(bo);
        assertThat(each(ADMIN.objects(customers), "name")).containsExactly("Bo");
        assertThat(each(ADMIN.objects(orders), "customer")).containsExactly(bo);
    }

    @Test
    void itFollowsARenamedProperty() {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}", "{n: 1}");
        FinishedRun run = FinishedRun.of(App.flow("""
                {dataSources: [{name: 'things', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'things'},
                  {id: 'set', type: 'updateObjects', dataSource: 'things', values: {n: 2}}, {id: 'save', type: 'persistObjects', dataSources: ['things']}]}""", things).run());
        ADMIN.apply(
                        "classes",
                        json("{name: '%s', properties: [{name: 'count', renamedFrom: 'n', type: 'integer'}]}", things))
                .ok();
        run.post("undo").ok();
        assertThat(each(ADMIN.objects(things), "count")).containsExactly("1");
    }

    @Test
    void withoutALogNothingCanBeUndoneOrReplayed() {
        FinishedRun run = FinishedRun.of(App.flow("{logs: false}").run());
        Stream.of("undo", "replay")
                .forEach(verb -> assertThat(run.post(verb).refused(409)).contains("No log was kept"));
    }

    @Test
    void aNewObjectThatSomeoneEditedInTheMiddleOfTheRunStays() {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}, {name: 'note', type: 'string'}]}");
        JsonNode run = ADMIN.post(App.flow("""
        {dataSources: [{name: 'things', class: '%s'}], nodes: [
          {id: 'make', type: 'createObjects', dataSource: 'things', values: {n: 1}}, {id: 'save', type: 'persistObjects', dataSources: ['things']},
          {id: 'ask', type: 'approval', message: 'Go on?'},
          {id: 'set', type: 'updateObjects', dataSource: 'things', values: {n: 2}}, {id: 'again', type: 'persistObjects', dataSources: ['things']}]}""", things).runs(), "{}").is(202);
        String id = ADMIN.objects(things).at("/0/id").stringValue();
        ADMIN.send("PATCH", "classes/" + things + "/objects/" + id, "{note: 'Mine'}")
                .ok();
        Waits.approve(ADMIN, run);

        FinishedRun past = FinishedRun.of(ADMIN.until("succeeded", run));
        assertThat(each(past.post("undo").ok().path("conflicts"), "id")).containsExactly(id);
        assertThat(each(past.post("undo").ok().path("conflicts"), "id"))
                .as("an undo that reverts nothing can be tried again")
                .containsExactly(id);
        assertThat(each(ADMIN.objects(things), "note")).containsExactly("Mine");
    }
}
