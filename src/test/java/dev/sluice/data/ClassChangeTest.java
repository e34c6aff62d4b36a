package dev.sluice.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Catalog;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassChangeTest {
    private final String things = App.objectClass(
            "{properties: [{name: 'a', type: 'string'}]}", "{a: '1.25'}", "{a: '1.25'}", "{a: '3'}", "{}");

    private Client.Answer change(String query, String properties) {
        return ADMIN.post(
                "apply" + query, json("{format: 1, classes: [{name: '%s', properties: [%s]}]}", things, properties));
    }

    private List<String> values(String property) {
        return Documents.each(ADMIN.objects(things), property);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {name: 'b', type: 'string'}                 | would delete 3 stored values
            {name: 'a', type: 'integer'}                | 2 stored values
            {name: 'a', type: 'decimal', scale: 1}      | 2 stored values
            {name: 'a', type: 'enum', values: ['3']}    | 2 stored values
            {name: 'a', type: 'string', unique: true}   | share a value
            {name: 'a', type: 'string', required: true} | unset in 1 object
            """)
    void whatWouldLoseOrNotFitValuesIsRefused(String property, String reason) {
        assertThat(change("", property).refused(409))
                .contains(reason)
                .isEqualTo(change("?dryRun=true", property).refused(409));
        assertThat(values("a")).containsExactly("1.25", "1.25", "3", "");
    }

    @Test
    void aGrantsPropertiesFollowARenameAndMustExist() {
        String granted = "permissions: [{role: 'x', operations: ['read'], properties: ['a']}]";
        String name = App.objectClass("{properties: [{name: 'a', type: 'string'}], %s}".formatted(granted));
        Function<String, Client.Answer> change = properties ->
                ADMIN.apply("classes", json("{name: '%s', properties: [%s], %s}", name, properties, granted));
        assertThat(change.apply("{name: 'c', type: 'string'}").refused(422)).contains("There is no property \"a\"");
        change.apply("{name: 'b', type: 'string', renamedFrom: 'a'}").ok();
        assertThat(App.bean(Catalog.class)
                        .snapshot()
                        .schema()
                        .get(name)
                        .definition()
                        .permissions()
                        .getFirst()
                        .properties())
                .containsExactly("b");
    }

    @Test
    void valuesThatFitAreConvertedAndTheRestGoOnlyWithAYes() {
        change("", "{name: 'b', renamedFrom: 'a', type: 'decimal', indexed: true}")
                .ok();
        assertThat(ADMIN.objects(things).at("/0/b")).isEqualTo(json("1.25"));
        change("?drop=true", "{name: 'b', type: 'integer', list: true}").ok();
        assertThat(values("b")).containsExactly("", "", "[3]", "");
    }

    @Test
    void aNewPropertysDefaultFillsTheObjectsThatExist() {
        change(
                        "",
                        "{name: 'a', type: 'string', searchable: true}, {name: 'state', type: 'string', required: true, default: 'new'}")
                .ok();
        assertThat(values("state")).containsOnly("new");
    }

    @Test
    void namesThatWouldBeMistakenAreRefused() {
        change("", "{name: 'a', type: 'string'}, {name: 'createdAt', type: 'datetime'}")
                .is(422);
        change("", "{name: 'old', renamedFrom: 'a', type: 'string'}, {name: 'a', type: 'string'}")
                .is(422);
    }

    @Test
    void aRunFromBeforeAChangeOfTypeCannotWriteTheOldType() {
        var changing = new FakeServer((_, exchange) -> FakeServer.send(
                exchange,
                200,
                "text/plain",
                change("", "{name: 'a', type: 'json'}").text()));
        assertThat(App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'c', type: 'createObjects', dataSource: 's', values: {a: 'not json'}},
                  {id: 'h', type: 'http', url: '%s'}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}""", things, changing.url()).error()).startsWith("conflict: The class was changed");
        assertThat(values("a")).hasSize(4);
    }

    @Test
    void aChangeThatWouldLoseDigitsOrLandOnAnotherPropertyIsRefused() {
        String things = App.objectClass(
                "{properties: [{name: 'zip', type: 'string'}, {name: 'b', type: 'string'}]}", "{zip: '00742'}");
        assertThat(ADMIN.apply("classes", json("{name: '%s', properties: [{name: 'zip', type: 'integer'}]}", things))
                        .refused(409))
                .contains("would not fit");
        assertThat(ADMIN.apply(
                                "classes",
                                json(
                                        "{name: '%s', properties: [{name: 'b', type: 'string', renamedFrom: 'zip'}]}",
                                        things))
                        .refused(422))
                .contains("already has a property called b");
    }
}
