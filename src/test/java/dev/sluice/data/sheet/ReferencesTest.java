package dev.sluice.data.sheet;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReferencesTest {
    private static final String CUSTOMERS = App.objectClass(
            """
        {properties: [{name: 'number', type: 'integer', unique: true}, {name: 'name', type: 'string', unique: true},
                      {name: 'region', type: 'string'}],
         permissions: [{role: 'northern', operations: ['read'], direct: true, where: [{property: 'region', op: 'eq', value: 'north'}]}]}""",
            "{number: 1, name: 'Zeta Ltd', region: 'north'}",
            "{number: 2, name: 'Acme'}",
            "{number: 3, name: 'Café Ås'}",
            "{number: 2000, name: 'Tom\\'s - Bar'}",
            "{number: 4, name: 'bolt'}",
            "{number: 5, name: 'Bolt'}",
            "{number: 6, name: '1'}",
            "{number: 7}",
            "{number: 8, name: '=Acme, Inc.'}",
            "{number: 9, name: ' Acme'}");
    private static final Map<String, Integer> NUMBERS = ADMIN.objects(CUSTOMERS)
            .valueStream()
            .collect(Collectors.toMap(
                    row -> row.path("id").stringValue(),
                    row -> row.path("number").intValue()));
    private static final String ORDER = """
        {properties: [{name: 'code', type: 'string', unique: true, searchable: true}, {name: 'customer', type: 'reference', class: '%1$s'},
                      {name: 'copies', type: 'reference', class: '%1$s', list: true}, {name: 'n', type: 'integer'}],
         permissions: [{role: 'clerk', operations: ['read', 'create'], direct: true}]}""".formatted(CUSTOMERS);

    private final String orders = App.objectClass(ORDER);

    private static Client.Answer send(Client by, String into, String query, String csv) {
        return by.send("POST", "classes/" + into + "/import" + query, csv.getBytes(UTF_8), "Content-Type", "text/csv");
    }

    private Client.Answer send(String query, String csv) {
        return send(ADMIN, orders, query, csv);
    }

    private static String matchBy(String key) {
        return "?matchBy=" + Client.encoded(json("{customer: '%s'}", key));
    }

    private List<Integer> customers() {
        return Documents.each(ADMIN.objects(orders), "customer").stream()
                .map(NUMBERS::get)
                .toList();
    }

    private static List<String> exported(Client by, String from, String query) {
        return by.get("classes/" + from + "/export" + query)
                .text()
                .lines()
                .skip(1)
                .toList();
    }

    @Test
    void aCellNamesItsObjectHoweverItIsTyped() {
        send("", "code,customer\na,Acme\nb,\" ZETA\u00a0 ltd \"\nc,cafe\u0301 ås\nd,Bolt\ne,bolt\nj,Tom’s – bar")
                .ok();
        send("", "code,customer\nf,2\ng,03\nk,2.000").ok();
        send(matchBy("number"), "code,customer\nh,1").ok();
        send(matchBy("name"), "code,customer\ni,1").ok();
        assertThat(customers()).containsExactly(2, 1, 3, 5, 4, 2000, 2, 3, 2000, 1, 6);
    }

    @Test
    void aCellThatNamesNoneOrSeveralIsRefusedWithTheCause() {
        assertThat(send("", "code,customer\na,Acme\nb,Acne").refused(422))
                .contains(
                        "Row 3, column customer: There is no %s with the name or number \"Acne\"".formatted(CUSTOMERS));
        assertThat(send("", "code,customer\na,BOLT").refused(422)).contains("more than one", "\"bolt\"", "\"Bolt\"");
        assertThat(send("", "code,customer\na,1").refused(422))
                .contains("the name \"1\"", "the number \"1\"", "matchBy=");
        assertThat(send("", "code,customer\na,Acme\nb,3").refused(422)).contains("the rows above have its name");
        assertThat(send(matchBy("region"), "code,customer\na,north").refused(422))
                .contains("Use one of: name, number, id");
        String tags = App.objectClass("{properties: [{name: 'name', type: 'string'}]}", "{name: 'red'}");
        String tagged =
                App.objectClass("{properties: [{name: 'tag', type: 'reference', class: '%s'}]}".formatted(tags));
        assertThat(send(ADMIN, tagged, "", "tag\nred").refused(422)).contains("has no unique property");
        assertThat(customers()).isEmpty();
    }

    @Test
    void onlyObjectsThatTheCallerMayReadAreMatchedOrNamed() {
        Client northern = App.user("clerk", "northern");
        Client clerk = App.user("clerk");
        assertThat(send(northern, orders, "", "code,customer\na,Acme").refused(422))
                .contains("There is no");
        assertThat(send(clerk, orders, "", "code,customer\na,Zeta Ltd").refused(422))
                .contains("you may not read");
        send(northern, orders, "", "code,customer\na,1").ok();
        send("", "code,customer\nb,Acme").ok();
        List<String> ids = Documents.each(ADMIN.objects(orders), "customer");
        assertThat(exported(northern, orders, "")).containsExactly("a,Zeta Ltd,,", "b,%s,,".formatted(ids.getLast()));
        assertThat(exported(clerk, orders, "")).startsWith("a,%s,,".formatted(ids.getFirst()));
        assertThat(send(northern, orders, "?upsertBy=code", "code,n\na,1").refused(403))
                .contains("Row 2", "may not update");
    }

    @Test
    void anExportNamesItsReferencesAndImportsAgain() {
        NUMBERS.forEach((id, number) -> ADMIN.post(
                        "classes/" + orders + "/objects",
                        json("{code: 'c%s', customer: '%s', copies: ['%s']}", number, id, id))
                .ok());
        assertThat(exported(ADMIN, orders, "")).contains("c2,Acme,\"[\"\"Acme\"\"]\",");
        assertThat(exported(ADMIN, orders, matchBy("number"))).contains("c2,2,\"[\"\"Acme\"\"]\",");
        String copy = App.objectClass(ORDER);
        send(ADMIN, copy, "", ADMIN.get("classes/" + orders + "/export").text()).ok();
        for (String reference : List.of("customer", "copies"))
            assertThat(ADMIN.objects(copy).findValues(reference))
                    .isEqualTo(ADMIN.objects(orders).findValues(reference));
    }

    @Test
    void aRowMayNameALaterRowOfItsOwnFile() {
        String staff = Documents.unique("Employee");
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'name', type: 'string', unique: true}, {name: 'boss', type: 'reference', class: '%s'}]}",
                                staff, staff))
                .ok();
        assertThat(send(ADMIN, staff, "", "name,boss\nAda,Bo\nBo,Nobody").refused(422))
                .contains("Row 3, column boss");
        assertThat(previewProblems(staff, "", "name,boss\nAda,bo\nBo,Nobody"))
                .singleElement()
                .asString()
                .startsWith("Row 3, column boss: There is no");
        String many = IntStream.range(0, ImportPreview.CHECKED)
                .mapToObj(n -> "e" + n + ",last\n")
                .collect(Collectors.joining());
        assertThat(previewProblems(staff, "", "name,boss\n" + many + "Last,")).isEmpty();
        send(ADMIN, staff, "", "name,boss\nAda,bo\nBo,Cy\nCy,").ok();
        send(ADMIN, staff, "?upsertBy=name", "name,boss\nAda,Bo\nBo,Di\nDi,Cy").ok();
        assertThat(exported(ADMIN, staff, "")).containsExactly("Ada,Bo", "Bo,Di", "Cy,", "Di,Cy");
        assertThat(previewProblems(staff, "?upsertBy=name", "name,boss\nAda,BO\nBo,cy"))
                .isEmpty();
    }

    private static List<String> previewProblems(String into, String query, String csv) {
        return Documents.each(send(ADMIN, into, "/preview" + query, csv).ok().path("problems"), "message");
    }

    @Test
    void aRequiredReferenceSaysThatItCannotNameARow() {
        String parts = Documents.unique("Part");
        ADMIN.apply("classes", json("""
                {name: '%s', properties: [{name: 'name', type: 'string', unique: true}, {name: 'of', type: 'reference', class: '%s', required: true}]}""", parts, parts)).ok();
        assertThat(previewProblems(parts, "", "name,of\nCar,Car"))
                .singleElement()
                .asString()
                .contains("must name a stored object");
    }

    @Test
    void anExportNamesNobodyByPersonalDataUnlessItIsAskedTo() {
        String people = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}, {name: 'email', type: 'string', unique: true, gdpr: 'personal'}]}",
                "{name: 'Kari', email: 'kari@example.com'}");
        String id = Documents.each(ADMIN.objects(people), "id").getFirst();
        String visits = App.objectClass(
                "{properties: [{name: 'customer', type: 'reference', class: '%s'}]}".formatted(people),
                "{customer: '%s'}".formatted(id));
        assertThat(exported(ADMIN, visits, "")).containsExactly(id);
        assertThat(exported(ADMIN, visits, matchBy("email"))).containsExactly("kari@example.com");
    }

    @Test
    void aScreenNamesTheColumnOfAWrongCellOnce() {
        for (String column : List.of("customer", "fullName", "a/b"))
            assertThat(new Failure(Failure.VALIDATION, RowProblems.in(3, column, Failure.validation("Wrong.")))
                            .inWords())
                    .isEqualTo("Row 3, column %s: Wrong.", column);
        assertThat(Failure.validationAt("/fullName", "Wrong.").inWords()).isEqualTo("Full name: Wrong.");
    }

    @Test
    void inexactNamesReadTheStoredOnesTwiceAtMostAndCountWhatIsKept() {
        var reads = new AtomicInteger();
        var acme = new ReferenceFinder.Match("1", ObjectClass.FILE_NAME, "Acme  Ltd");
        List<ReferenceFinder.Match> found = new ArrayList<>();
        try (MemoryAccount account = new MemoryBudget(64 << 20).forTask();
                var _ = account.enter()) {
            long before = account.used();
            var index = new LooseIndex();
            for (int batch = 0; batch < 5; batch++)
                index.search(
                        Set.of("acme ltd"),
                        reader -> {
                            reads.incrementAndGet();
                            reader.accept(acme);
                            for (int n = 0; n < 10_000; n++)
                                reader.accept(new ReferenceFinder.Match("2", acme.key(), "Firm " + n));
                        },
                        found::add);
            assertThat(account.used() - before).isGreaterThan(2 << 20);
        }
        assertThat(reads).hasValue(2);
        assertThat(found).hasSize(5).containsOnly(acme);
    }

    @Test
    void aRowUpdatesTheObjectThatHasItsKey() {
        send("", "code,customer,n\na,Acme,1\nb,Acme,2\nc,Acme,3").ok();
        JsonNode untouched = ADMIN.objects(orders).get(2);
        String corrected = "code,n\na,10\nb,\nc,3\nd,4";
        assertThat(send("/preview?upsertBy=code", corrected)
                        .ok()
                        .path("updates")
                        .intValue())
                .isEqualTo(3);
        assertThat(send("?upsertBy=code", corrected).ok()).isEqualTo(json("{imported: 4, created: 1, updated: 3}"));
        assertThat(ADMIN.objects(orders).get(2)).isEqualTo(untouched);

        assertThat(send("?upsertBy=code", "code,n\na,5\na,6").refused(422)).contains("Row 3, column code: Row 2 has");
        assertThat(send("?upsertBy=code", "code,n\n,5").refused(422)).contains("each row needs a code");
        assertThat(send("?upsertBy=code", "n\n5").refused(422)).contains("no column code");
        assertThat(send("?upsertBy=n", "code,n\na,5").refused(422)).contains("not a unique property");
        assertThat(exported(ADMIN, orders, "")).containsExactly("a,Acme,,10", "b,Acme,,", "c,Acme,,3", "d,,,4");
    }

    @Test
    void anExportFollowsTheFilterTheSearchAndASortByLabel() {
        send("", "code,customer,n\nrush a,Acme,1\nrush b,Zeta Ltd,1\nrush c,Café Ås,1\nrush d,Acme,2\nslow,Acme,1")
                .ok();
        String query = "?fullText=ru&filter=%s&sort=%s"
                .formatted(
                        Client.encoded(json("[{property: 'n', op: 'eq', value: 1}]")),
                        Client.encoded(json("[{property: 'customer', descending: true}]")));
        assertThat(exported(ADMIN, orders, query))
                .containsExactly("rush b,Zeta Ltd,,1", "rush c,Café Ås,,1", "rush a,Acme,,1");
        assertThat(Documents.each(ADMIN.items("classes/" + orders + "/objects" + query), "code"))
                .containsExactly("rush b", "rush c", "rush a");
    }
}
