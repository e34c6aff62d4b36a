package dev.sluice.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DirectAccessTest {
    private static List<String> names(String from) {
        return Documents.each(ADMIN.objects(from), "name");
    }

    @Test
    void aBuilderReachesTheObjectsOfTheirOwnClassAndNobodyElseDoes() {
        Client owner = App.user("builder");
        String things = Documents.unique("Thing");
        String objects = "classes/" + things + "/objects";
        owner.apply(
                        "classes",
                        json("{name: '%s', editors: ['helper'], properties: [{name: 'name', type: 'string'}]}", things))
                .ok();
        owner.post(objects, "{name: 'Mine'}").ok();
        assertThat(Documents.each(owner.objects(things), "name")).containsExactly("Mine");
        App.user("builder").get(objects).is(404);
        App.user("builder", "helper").get(objects).is(403);
        ADMIN.send("PATCH", "users/" + owner.name(), "{roles: []}").ok();
        owner.get(objects).is(403);
    }

    @Test
    void inAFlowAnOwnerIsHeldToTheGrants() {
        Client owner = App.user("builder", "north");
        String things = Documents.unique("Thing");
        owner.apply("classes", json("""
                {name: '%s', properties: [{name: 'name', type: 'string'}],
                 permissions: [{role: 'north', operations: ['read'], direct: true, where: [{property: 'name', op: 'eq', value: 'Oslo'}]}]}""", things)).ok();
        ADMIN.post("classes/" + things + "/import", "name\nOslo\nRome".getBytes(UTF_8))
                .ok();
        var flow = new TestFlow(Documents.unique("flow"));
        owner.apply(
                        "flows",
                        flow.document(json(
                                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}], returns: ['s'], runBy: ['builder']}",
                                things)))
                .ok();
        assertThat(Documents.each(flow.result(owner, "{}").path("s"), "name")).containsExactly("Oslo");
        assertThat(owner.objects(things)).hasSize(2);

        ADMIN.send("PATCH", "users/" + owner.name(), "{roles: ['builder']}").ok();
        assertThat(flow.error(owner, "{}")).startsWith("permission");
    }

    @Test
    void aSearchTakesTheStartsOfWordsExceptInAFlow() {
        String firms = App.objectClass(
                "{properties: [{name: 'name', type: 'string', searchable: true}]}",
                "{name: 'Zeta Ltd'}",
                "{name: 'Gazette'}",
                "{name: 'Zet and Sons Ltd'}");
        for (String words : List.of("Zet", "lt ZET", "zet' & l:*\\"))
            assertThat(Documents.each(
                            ADMIN.items("classes/" + firms + "/objects?fullText=" + Client.encoded(words)), "name"))
                    .containsExactlyInAnyOrder("Zet and Sons Ltd", "Zeta Ltd");
        assertThat(Documents.each(ADMIN.items("classes/" + firms + "/objects?fullText=zet"), "name"))
                .startsWith("Zet and Sons Ltd");
        JsonNode run = App.flow(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's', fullText: 'zet'}], returns: ['s']}",
                        firms)
                .run();
        assertThat(Documents.each(run.at("/result/s"), "name")).containsExactly("Zet and Sons Ltd");
    }

    @Test
    void manyAreDeletedTogetherOrNotAtAll() {
        String things = App.objectClass("""
        {properties: [{name: 'name', type: 'string'}], permissions: [{role: 'tidier', operations: ['read'], direct: true},
          {role: 'tidier', operations: ['delete'], direct: true, where: [{property: 'name', op: 'ne', value: 'kept'}]}]}""");
        String delete = "classes/" + things + "/objects/delete";
        ADMIN.post("classes/" + things + "/import", ("name\n" + "old\n".repeat(600) + "kept\nchosen").getBytes(UTF_8))
                .ok();
        List<String> ids = Documents.each(ADMIN.objects(things), "id");
        String users = App.objectClass(
                "{properties: [{name: 'thing', type: 'reference', class: '%s'}]}".formatted(things),
                "{thing: '%s'}".formatted(ids.get(600)));
        String old = "[{property: 'name', op: 'eq', value: 'old'}]";

        ADMIN.post(delete, "{}").is(422);
        ADMIN.post(delete, "{filter: null, fullText: ' '}").is(422);
        assertThat(ADMIN.post(delete, "{filter: []}").refused(409)).contains(users + " refers to it");
        assertThat(ADMIN.post(delete, json("{filter: %s, expected: 599}", old)).refused(409))
                .contains("now 600");
        Client tidier = App.user("tidier");
        tidier.post(delete, "{filter: []}").is(403);
        assertThat(names(things)).hasSize(602);

        assertThat(tidier.post(delete, json("{filter: %s, expected: 600}", old)).ok())
                .isEqualTo(json("{deleted: 600}"));
        assertThat(ADMIN.post(delete, "{ids: []}").ok()).isEqualTo(json("{deleted: 0}"));
        assertThat(ADMIN.post(delete, json("{ids: ['%s', '%s']}", ids.getFirst(), ids.getLast()))
                        .ok())
                .isEqualTo(json("{deleted: 1}"));
        assertThat(names(things)).containsExactly("kept");
    }

    @Test
    void objectsThatReferToEachOtherAreDeletedInBatchesAndStillAllOrNone() {
        String steps = Documents.unique("Step");
        ADMIN.apply("classes", json("""
                {name: '%s', properties: [{name: 'n', type: 'integer', unique: true}, {name: 'previous', type: 'reference', class: '%s'}]}""", steps, steps)).ok();
        String ring = IntStream.range(0, 600)
                .mapToObj(n -> n + "," + (n + 599) % 600)
                .collect(Collectors.joining("\n", "n,previous\n", ""));
        ADMIN.post("classes/" + steps + "/import", ring.getBytes(UTF_8)).ok();
        String delete = "classes/" + steps + "/objects/delete";
        assertThat(ADMIN.post(delete, "{filter: [{property: 'n', op: 'ne', value: 7}]}")
                        .refused(409))
                .contains("refers to it by previous");
        assertThat(ADMIN.post(delete, "{filter: []}").ok()).isEqualTo(json("{deleted: 600}"));
        assertThat(ADMIN.objects(steps)).isEmpty();
    }

    @Test
    void aFileReplacesOnlyOneInItsOwnFolderAndOfSeveralTheOneWithItsValues() {
        String docs = App.objectClass(
                "{file: true, properties: [{name: 'folder', type: 'string', default: 'hr'}, {name: 'customer', type: 'string'}]}");
        String replacing = "classes/" + docs + "/objects?upsertBy=name";
        ADMIN.upload(docs, "a.md", new byte[1], "folder", "public").ok();
        ADMIN.postForm(replacing, "file", "a.md", new byte[2], "customer", "A").ok();
        ADMIN.upload(docs, "a.md", new byte[3], "customer", "B").ok();
        ADMIN.postForm(replacing, "file", "a.md", new byte[4], "customer", "B").ok();
        assertThat(ADMIN.postForm(replacing, "file", "a.md", new byte[5]).refused(409))
                .contains("Several stored files");
        assertThat(ADMIN.get("classes/" + docs + "/export").text().lines().skip(1))
                .containsExactly(
                        "a.md,text/markdown,1,public,", "a.md,text/markdown,2,hr,A", "a.md,text/markdown,4,hr,B");
    }

    @Test
    void aCorrectedFileTakesThePlaceOfTheOldOneInTheAnswers() {
        String docs = App.objectClass(
                "{file: true, properties: [{name: 'folder', type: 'string'}, {name: 'topic', type: 'string', required: true}]}");
        String replacing = "classes/" + docs + "/objects?upsertBy=name";
        String question = "classes/" + docs + "/passages?query=returned";
        JsonNode first = ADMIN.postForm(
                        replacing, "file", "terms.md", "Returned in 30 days.".getBytes(UTF_8), "topic", "sales")
                .ok();
        assertThat(ADMIN.get(question).text()).contains("30 days");
        JsonNode second = ADMIN.postForm(replacing, "file", "terms.md", "Returned within 45 days.".getBytes(UTF_8))
                .ok();
        assertThat(second.path("id")).isEqualTo(first.path("id"));
        assertThat(ADMIN.get(question).text()).contains("45 days").doesNotContain("30 days");

        ADMIN.postForm(replacing, "file", "terms.md", "Pay".getBytes(UTF_8), "topic", "staff", "folder", "hr")
                .ok();
        assertThat(ADMIN.postForm(replacing, "file", "terms.md", "In no folder".getBytes(UTF_8))
                        .ok()
                        .path("id"))
                .isEqualTo(first.path("id"));
        assertThat(ADMIN.get("classes/" + docs + "/export").text().lines())
                .containsExactly(
                        "\uFEFFname,mimeType,size,folder,topic",
                        "terms.md,text/markdown,12,,sales",
                        "terms.md,text/markdown,3,hr,staff");
    }
}
