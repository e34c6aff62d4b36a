package dev.sluice.data;

import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ObjectsTest {
    private static String path(String objectClass, JsonNode object) {
        return "classes/" + objectClass + "/objects/" + object.path("id").stringValue();
    }

    private static Client.Answer add(Client by, String objectClass, String values) {
        return by.post("classes/" + objectClass + "/objects", values);
    }

    @Test
    void everyTypeComesBackExactly() {
        String things = App.objectClass(
                """
                {properties: [{name: 'big', type: 'integer'}, {name: 'price', type: 'decimal', scale: 2}, {name: 'day', type: 'date'}, {name: 'at', type: 'datetime', list: true},
                  {name: 'tags', type: 'string', list: true}, {name: 'extra', type: 'json'}, {name: 'on', type: 'boolean'}, {name: 'unset', type: 'string'}]}""",
                "{big: 9007199254740993, price: 12345678901234567.895, day: '0001-03-28', at: ['2027-03-28T09:00:00+02:00'], tags: ['Ås, \"고객\" 😀', '', 'NULL'], extra: {z: ['\\u0000'], a: 1.50}, on: false}");
        assertThat(Json.text(ADMIN.objects(things)
                        .get(0)
                        .asObject()
                        .without(List.of("id", "createdAt", "updatedAt", "createdBy", "updatedBy"))))
                .isEqualTo(
                        Json.text(
                                json(
                                        "{big: 9007199254740993, price: 12345678901234567.90, day: '0001-03-28', at: ['2027-03-28T07:00:00Z'], tags: ['Ås, \"고객\" 😀', '', 'NULL'], extra: {z: ['\\u0000'], a: 1.50}, on: false, unset: null}")));
    }

    @Test
    void eachWrongValueIsNamed() {
        String things = App.objectClass("""
                {properties: [{name: 'must', type: 'string', required: true}, {name: 'n', type: 'integer'}, {name: 'text', type: 'string'}, {name: 'huge', type: 'decimal'},
                  {name: 'shaped', type: 'json', schema: {type: 'object', required: ['a']}}]}""");
        assertThat(Documents.each(
                        add(
                                        ADMIN,
                                        things,
                                        "{n: 1.5, text: 'a\\u0000', huge: 1e999999999, shaped: {}, id: 'mine', colour: 1}")
                                .is(422)
                                .path("problems"),
                        "path"))
                .containsExactlyInAnyOrder("/must", "/n", "/text", "/huge", "/shaped", "/id", "/colour");
        assertThat(ADMIN.post("classes/" + things + "/objects", ("[".repeat(500) + "]".repeat(500)).getBytes(UTF_8))
                        .refused(400))
                .contains("200");
    }

    @Test
    void anObjectThatOthersReferToStays() {
        String owners = App.objectClass(
                "{properties: [{name: 'email', type: 'string', unique: true}]}", "{email: 'a'}", "{email: 'b'}");
        String pets = App.objectClass(
                "{properties: [{name: 'owner', type: 'reference', class: '%1$s'}, {name: 'friends', type: 'reference', class: '%1$s', list: true}]}"
                        .formatted(owners));
        JsonNode both = ADMIN.objects(owners);
        add(ADMIN, owners, "{email: 'a'}").is(409);
        add(ADMIN, pets, "{owner: '%s'}".formatted(UUID.randomUUID())).is(422);
        JsonNode pet = add(ADMIN, pets, "{owner: %s, friends: [%s]}".formatted(both.at("/0/id"), both.at("/1/id")))
                .is(201);
        both.forEach(owner -> ADMIN.send("DELETE", path(owners, owner), null).is(409));
        ADMIN.send("DELETE", path(pets, pet), null).is(204);
        both.forEach(owner -> ADMIN.send("DELETE", path(owners, owner), null).is(204));
    }

    @Test
    void aRowGrantBoundsReadsAndWrites() {
        String deals = App.objectClass("""
                {properties: [{name: 'region', type: 'string'}], permissions: [{role: 'sales', operations: ['read', 'create', 'update'], direct: true,
                  where: [{property: 'region', op: 'eq', value: '{{ $user.attributes.region }}'}]}]}""", "{region: 'north'}", "{region: 'south'}", "{}");
        JsonNode all = ADMIN.objects(deals);
        Client seller = App.userWith("{region: 'north'}", "sales");
        assertThat(Documents.each(seller.objects(deals), "region")).containsExactly("north");
        assertThat(App.user("sales").objects(deals))
                .as("with no region, not even the rows that have none")
                .isEmpty();
        seller.get(path(deals, all.get(1))).is(404);
        seller.send("PATCH", path(deals, all.get(1)), "{region: 'north'}").is(404);
        seller.send("PATCH", path(deals, all.get(0)), "{region: 'south'}").is(403);
        seller.send("DELETE", path(deals, all.get(0)), null).is(403);
        add(seller, deals, "{region: 'south'}").is(403);
        assertThat(seller.send("POST", "classes/" + deals + "/import", "region\nnorth\nsouth\n".getBytes(UTF_8))
                        .refused(403))
                .contains("Row 3");
        assertThat(seller.get("classes/" + deals + "/export").text()).doesNotContain("south");
    }

    @Test
    void aGrantThatIsNotDirectCountsOnlyInFlows() {
        App.user("clerk")
                .get("classes/" + App.objectClass("{permissions: [{role: 'clerk', operations: ['read']}]}")
                        + "/objects")
                .is(404);
    }

    @Test
    void aHopThroughAReferenceAppliesTheCallersGrantsButAGrantsOwnDoesNot() {
        String owners = App.objectClass("{properties: [{name: 'region', type: 'string'}]}", "{region: 'north'}");
        JsonNode owner = ADMIN.objects(owners).at("/0/id");
        String north = "[{property: 'owner.region', op: 'eq', value: 'north'}]";
        String pets = App.objectClass(
                "{properties: [{name: 'owner', type: 'reference', class: '%s'}], permissions: [{role: 'vet', operations: ['read', 'create'], direct: true, where: %s}]}"
                        .formatted(owners, north),
                "{owner: " + owner + "}",
                "{}");
        Client vet = App.user("vet");
        assertThat(vet.objects(pets)).hasSize(1);
        String filtered = "classes/" + pets + "/objects?filter=" + Client.encoded(json(north));
        vet.get(filtered).is(403);
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'region', type: 'string'}], permissions: [{role: 'vet', operations: ['read'], direct: true, where: [{property: 'region', op: 'eq', value: 'south'}]}]}",
                                owners))
                .ok();
        assertThat(vet.items(filtered)).isEmpty();
        add(vet, pets, "{owner: " + owner + "}").is(422);
        App.user("builder")
                .apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'peek', type: 'reference', class: '%s'}]}",
                                Documents.unique("Mine"), owners))
                .is(403);
    }

    @Test
    void fullTextNeedsEveryWordAndPutsTheBestFirst() {
        String notes = App.objectClass(
                "{properties: [{name: 'title', type: 'string', searchable: true}, {name: 'body', type: 'string', searchable: true}]}",
                "{title: 'long', body: 'A fire was seen near what may have been some kind of printer'}",
                "{title: 'drill', body: 'Fire drill'}",
                "{title: 'Printer', body: 'FIRE!'}");
        assertThat(Documents.each(
                        ADMIN.items("classes/" + notes + "/objects?fullText=" + Client.encoded("printer & fire:*")),
                        "title"))
                .containsExactly("Printer", "long");
    }

    @Test
    void aFileComesBackAsADownloadAndGoesWithItsObject() {
        String docs = App.objectClass("{file: true, properties: [{name: 'pages', type: 'integer'}]}");
        JsonNode file = ADMIN.upload(docs, "C:\\\\docs\\\\år.html", "<script>".getBytes(UTF_8), "pages", "2")
                .is(201);
        assertThat(Stream.of("name", "mimeType", "size", "pages")
                        .map(key -> file.path(key).asString()))
                .containsExactly("år.html", "text/html", "8", "2");
        Client.Answer content = ADMIN.get(path(docs, file) + "/content");
        assertThat(List.of(
                        content.text(),
                        content.header("Content-Disposition").split(";", 2)[0],
                        content.header("Content-Security-Policy")))
                .containsExactly("<script>", "attachment", "sandbox");
        ADMIN.send("PATCH", path(docs, file), "{size: 1}").is(422);
        add(ADMIN, docs, "{}").is(422);
        assertThat(ADMIN.upload(docs, "big.bin", new byte[(FileContent.MAX_MB << 20) + 1])
                        .refused(413))
                .contains("50 MB");

        ADMIN.send("DELETE", path(docs, file), null).is(204);
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetchExists(
                                FILES,
                                FILES.OBJECT_ID.eq(
                                        UUID.fromString(file.path("id").stringValue()))))
                .isFalse();
    }

    @Test
    void aGrantPassesOverValuesThatTheClassDoesNotKnowAndComparesADateWithNow() {
        String things = App.objectClass(
                """
                {properties: [{name: 'region', type: 'enum', values: ['n', 's']}, {name: 'due', type: 'date'}],
                 permissions: [{role: 'rep', operations: ['read'], direct: true, where: [
                    {property: 'region', op: 'in', value: '{{ $user.attributes.regions }}'}, {property: 'due', op: 'gte', value: '{{ $now }}'}]}]}""",
                "{region: 'n', due: '2999-01-01'}",
                "{region: 's', due: '2999-01-01'}",
                "{region: 'n', due: '1999-01-01'}");
        assertThat(App.userWith("{regions: ['n', 'w']}", "rep").objects(things)).hasSize(1);
        assertThat(App.userWith("{regions: ['w']}", "rep").objects(things)).isEmpty();
    }
}
