package dev.sluice.data.sql;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.testing.App;
import dev.sluice.testing.Store;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.FilterReader;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Twelve customers with two invoices each, in one store. Customer n is in team n % 4, and so are its invoices. The role own reads the teams
 * in its attributes, the role path does so through the invoice's customer, the role all reads everything, and the role numbers reads n of every object.
 */
record Sales(Store store, Dialect dialect, String customers, String invoices) {
    private static final String GRANTS = """
            [{role: 'own', operations: ['read'], where: [{property: 'team', op: 'in', value: '{{ $user.attributes.teams }}'}]},
             {role: 'path', operations: ['read'], where: [{property: '%s', op: 'in', value: '{{ $user.attributes.teams }}'}]},
             {role: 'all', operations: ['read']},
             {role: 'numbers', operations: ['read'], properties: ['n']}]""";

    private static final List<Sales> ALL =
            Stream.of(Store.values()).map(Sales::in).toList();

    static Stream<Sales> inEachStore() {
        return ALL.stream();
    }

    private static ObjectNode customer(int n) {
        return json(
                        "{n: %d, team: %d, name: 'team%2$d-c%1$d', secret: 'SECRET%1$d', vip: %s, joined: '2024-%1$02d-15', seen: '2024-03-01T10:%1$02d:00Z', order: %1$d, info: {size: %1$d}}",
                        n, n % 4, n % 2 == 0)
                .asObject();
    }

    private static ObjectNode invoice(int n) {
        int team = ((n + 1) / 2) % 4;
        return json(
                        "{n: %d, team: %d, name: 'team%2$d-i%1$d', secret: 'SECRET%1$d', total: %1$d.50, day: '2025-0%d-01'}",
                        n, team, n % 3 + 1)
                .asObject();
    }

    private static Sales in(Store store) {
        String shared =
                "{name: 'n', type: 'integer'}, {name: 'team', type: 'integer'}, {name: 'name', type: 'string'}, {name: 'secret', type: 'string'}";
        String customers = store.objectClass("""
                {permissions: %s, properties: [%s, {name: 'vip', type: 'boolean'}, {name: 'joined', type: 'date'}, {name: 'seen', type: 'datetime'},
                 {name: 'order', type: 'integer'}, {name: 'info', type: 'json'}]}""".formatted(GRANTS.formatted("team"), shared));
        String invoices = store.objectClass("""
                {permissions: %s, properties: [%s, {name: 'customer', type: 'reference', class: '%s'}, {name: 'total', type: 'decimal', scale: 2},
                 {name: 'day', type: 'date'}]}""".formatted(GRANTS.formatted("customer.team"), shared, customers));
        for (int n = 1; n <= 12; n++) {
            JsonNode id = ADMIN.post("classes/" + customers + "/objects", customer(n))
                    .ok()
                    .path("id");
            for (int i : List.of(2 * n - 1, 2 * n))
                ADMIN.post("classes/" + invoices + "/objects", invoice(i).set("customer", id))
                        .ok();
        }
        Dialect dialect = App.bean(DataGate.class)
                .insideFlow(reader("all", List.of()), schema())
                .dialect(schema().get(customers));
        return new Sales(store, dialect, customers, invoices);
    }

    static User reader(String roles, List<Integer> teams) {
        return new User(
                new UUID(0, 1),
                "reader",
                Texts.words(roles),
                Json.object().set("teams", Json.of(teams)),
                false,
                null,
                List.of(),
                true,
                null);
    }

    private static Schema schema() {
        return App.bean(Catalog.class).snapshot().schema();
    }

    /** Both classes, without these properties, and with this filter. */
    List<SqlQuery.Table> tables(Set<String> hidden, String filter) {
        return Stream.of(customers, invoices)
                .map(schema()::get)
                .map(dataClass -> new SqlQuery.Table(
                        dataClass,
                        dataClass.definition().properties().stream()
                                .filter(property -> !hidden.contains(property.name()))
                                .toList(),
                        FilterReader.of(schema().filterable(dataClass.definition()))
                                .filter(json(filter), "")))
                .toList();
    }

    /** The query calls the classes Customer and Invoice. Gives the result, or the error as a text. */
    JsonNode ask(User caller, List<SqlQuery.Table> tables, String query, JsonNode params) {
        String text = query.replaceAll("\\bCustomer\\b", customers).replaceAll("\\bInvoice\\b", invoices);
        try {
            return Json.of(App.bean(DataGate.class)
                    .insideFlow(caller, schema())
                    .query(new SqlQuery(text, tables, params, 200)));
        } catch (Failure refused) {
            return Json.of(refused.getMessage());
        }
    }

    /** As a caller who sees teams 1 and 2, which are customers 1, 2, 5, 6, 9 and 10, and no secret. */
    JsonNode ask(String query, String params) {
        return ask(reader("path", List.of(1, 2)), tables(Set.of("secret"), "[]"), query, json(params));
    }

    @Override
    public String toString() {
        return store.name();
    }
}
