package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Users;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.Target;
import dev.sluice.run.RunnableActions;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ImportObjectsTest {
    private static final String FILES = App.objectClass("{file: true}");

    private final String teams = App.objectClass(
            "{properties: [{name: 'name', type: 'string', unique: true}, {name: 'open', type: 'boolean'}], permissions: [{role: 'clerk', operations: ['read'], where: [{property: 'open', op: 'eq', value: true}]}]}",
            "{name: 'North', open: true}",
            "{name: 'Hidden', open: false}");
    private final String people = unique("Person");

    ImportObjectsTest() {
        ADMIN.apply("classes", json("""
                {name: '%s', properties: [{name: 'name', type: 'string', unique: true, required: true}, {name: 'team', type: 'reference', class: '%s'},
                  {name: 'boss', type: 'reference', class: '%1$s'}, {name: 'pay', type: 'decimal'}], permissions: [{role: 'clerk', operations: ['read', 'create', 'update']}]}""", people, teams)).ok();
    }

    private TestFlow importing(String before, String settings) {
        return App.flow("""
                {runBy: ['clerk'], params: [{name: 'csv', type: 'string'}], dataSources: [{name: 'f', class: '%s'}, {name: 's', class: '%s'}, {name: 't', class: '%s'}], nodes: [%s
                 {id: 'c', type: 'createFile', dataSource: 'f', name: 'a.csv', content: '{{ csv }}'},
                 {id: 'i', type: 'importObjects', dataSource: 's', from: 'f' %s}, {id: 'p', type: 'persistObjects', dataSources: ['s'], upsertBy: 'name'}]}""", FILES, people, teams, before, settings);
    }

    private static String params(String csv) {
        return Json.object().put("csv", csv).toString();
    }

    private List<String> stored() {
        return ADMIN.get("classes/" + people + "/export").text().lines().skip(1).toList();
    }

    @Test
    void itReadsAsAnImportDoesAndCanRunAgain() {
        TestFlow flow = importing("", ", columns: {Salary: 'pay'}");
        Client clerk = App.user("clerk");
        flow.result(clerk, params("Staff\n\nNAME;Team;Boss;Salary\nAda;north;Bo;1.200,50\nBo;North;;7"));
        assertThat(stored()).containsExactly("Ada,North,Bo,1200.50", "Bo,North,,7");

        JsonNode again = flow.run(clerk, params("name,boss,Salary\nCy,Ada,1\nAda,Cy,"));
        assertThat(stored()).containsExactly("Ada,North,Cy,", "Bo,North,,7", "Cy,,Ada,1");
        assertThat(FinishedRun.of(again).replay("1").path("same").booleanValue())
                .isTrue();
        FinishedRun.of(again).post("undo").ok();
        assertThat(stored()).containsExactly("Ada,North,Bo,1200.50", "Bo,North,,7");
    }

    @Test
    void aWrongRowIsNamedAndNothingIsAdded() {
        TestFlow flow = importing("", "");
        Client clerk = App.user("clerk");
        assertThat(flow.error(clerk, params("name,team\nAda,North\nBo,Hidden")))
                .isEqualTo("validation: a.csv: Row 3, column team: There is no %s with the name \"Hidden\".", teams);
        assertThat(flow.error(clerk, params("name,pay\nAda,lots\n,1\nBo,1\nBo,2")))
                .contains(
                        "Row 2, column pay:",
                        "Row 3, column name: name is required.",
                        "Row 5, column name: Row 4 has the name \"Bo\" too.");
        assertThat(flow.error(clerk, params("name,age\nAda,1"))).contains("Match it to one with columns");
        assertThat(stored()).isEmpty();
    }

    @Test
    void aRehearsalFindsWhatItHasStaged() {
        TestFlow flow = importing(
                "{id: 'n', type: 'createObjects', dataSource: 't', values: {name: 'South'}}, {id: 'q', type: 'persistObjects', dataSources: ['t']},",
                "");
        FinishedRun run = FinishedRun.of(
                ADMIN.post(flow.runs() + "?rehearse=true", "{params: %s}".formatted(params("name,team\nBo,south")))
                        .ok());
        assertThat(stored()).isEmpty();
        run.post("commit").ok();
        assertThat(stored()).containsExactly("Bo,South,,");
    }

    @Test
    void aReferenceIsFoundAmongMoreObjectsThanAPageHas() {
        ADMIN.send(
                        "POST",
                        "classes/" + teams + "/import",
                        IntStream.range(0, 2_100)
                                .mapToObj(n -> "Team " + n)
                                .collect(joining("\n", "name\n", ""))
                                .getBytes(UTF_8))
                .ok();
        importing("", "").result(params("name,team\nAda,TEAM 2099\nBo,team 0"));
        assertThat(stored()).containsExactly("Ada,Team 2099,,", "Bo,Team 0,,");
    }

    /** Otherwise an agent could have an action write a file, and so choose a recipient unchecked. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{id: 'r', type: 'readFile', dataSource: 'f', into: 'v'}, {id: 'm', type: 'sendEmail', to: '{{ v }}', subject: 'Hi', body: 'Hi'}",
                "{id: 'i', type: 'importObjects', dataSource: 's', from: 'f'}, {id: 'p', type: 'persistObjects', dataSources: ['s']}",
                "{id: 'e', type: 'exportObjects', dataSource: 'f', saveTo: 'g', saveAs: 'b.csv', filter: [{property: 'name', op: 'eq', value: '{{ URL }}'}]}, {id: 'r', type: 'readFile', dataSource: 'g', into: 'v'}, {id: 'm', type: 'sendEmail', to: '{{ v }}', subject: 'Hi', body: 'Hi'}"
            })
    void aParamThatGoesThroughAFileToATargetIsOne(String nodes) {
        TestFlow flow = App.flow(
                """
                {params: [{name: 'URL', type: 'string'}], variables: [{name: 'v', type: 'string'}], dataSources: [{name: 'f', class: '%s'}, {name: 'g', class: '%1$s'}, {name: 's', class: '%s'}],
                 nodes: [{id: 'c', type: 'createFile', dataSource: 'f', name: 'a.csv', content: '{{ URL.trim() }}'}, %s]}""", FILES, App.objectClass("{properties: [{name: 'email', type: 'string', trusted: true}]}"), nodes);
        FlowContext context =
                App.bean(RunnableActions.class).published(App.bean(Users.class).admin(), flow.name(), "main");
        assertThat(ActionAnalysis.of(context).exposure(List.of()).targets())
                .map(Target::path)
                .contains(List.of("URL"));
    }

    @Test
    void anIntakeTakesTheEncodingThatAFileDeclaresAndCanHandBackItsProblems() {
        String path = unique("intake");
        App.flow("""
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 'f', class: '%s', input: true}, {name: 's', class: '%s'}], nodes: [
                 {id: 't', type: 'try', nodes: [{id: 'i', type: 'importObjects', dataSource: 's', from: 'f'}, {id: 'p', type: 'persistObjects', dataSources: ['s']}],
                  catch: [{id: 'r', type: 'respond', status: 422, body: '{{ $error.details }}'}]}]}""", path, FILES, people);
        Function<byte[], Client.Answer> post =
                csv -> ADMIN.send("POST", "/hooks/" + path, csv, "Content-Type", "text/csv; charset=windows-1252");

        post.apply("name\nÅse".getBytes(ISO_8859_1)).ok();
        post.apply("name\nØrn".getBytes(UTF_8)).ok();

        assertThat(stored()).containsExactly("Åse,,,", "Ørn,,,");
        assertThat(post.apply("name,pay\nAda,lots".getBytes(UTF_8)).is(422).toString())
                .startsWith("{\"problems\":[{\"row\":2,\"column\":\"pay\",\"message\":\"Row 2, column pay: ");
        assertThat(post.apply("%PDF-1.7\n".getBytes(UTF_8))
                        .is(422)
                        .at("/problems/0/message")
                        .stringValue())
                .startsWith("This is a PDF or a picture");
    }
}
