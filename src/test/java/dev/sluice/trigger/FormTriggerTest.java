package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.DataGate;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Jwt;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class FormTriggerTest {
    private final String robot = App.account();
    private final String path = unique("form");
    private final String address = "/forms/" + path;

    private TestFlow publish(String trigger, String action, Object... values) {
        ObjectNode form = json("{type: 'form', path: '%s', auth: {type: 'public'}}", path)
                .asObject()
                .setAll(json(trigger).asObject());
        if (!form.at("/auth/type").stringValue().equals("key")) form.put("runAs", robot);
        ObjectNode main =
                json(action, values).asObject().set("triggers", Json.array().add(form));
        main.withArrayProperty("runBy").add(robot);
        return App.flow(main);
    }

    private Client.Answer send(Client by, String fields, String... headers) {
        String[] all = Stream.concat(Stream.of("Content-Type", "application/x-www-form-urlencoded"), Stream.of(headers))
                .toArray(String[]::new);
        return by.send("POST", address, fields.getBytes(UTF_8), all);
    }

    private static Document page(Client.Answer answer, int status) {
        assertThat(answer.status()).as(answer::text).isEqualTo(status);
        return Jsoup.parse(answer.text());
    }

    private String newSubmission(Client by) {
        return "form.submission="
                + page(by.get(address), 200).select("[name=form.submission]").val();
    }

    @Test
    void thePageHasTheParamsAsTextInTheBrowsersLanguage() {
        publish(
                "{introduction: '**Hi** <script>x</script> ![a](https://evil.example/x)', origins: ['https://shop.example'], words: [{key: 'label.days', language: 'de', text: 'Tage'}, {key: 'choice.kind.sick', language: 'de', text: 'Krank'}]}",
                "{label: 'Leave', params: [{name: 'days', label: 'Days <off>', description: 'In all.', type: 'decimal', default: 1.5}, {name: 'kind', type: 'enum', values: ['paid', 'sick'], required: true}]}");
        Client.Answer english = NOBODY.get(address + "?kind=sick");
        Document page = page(english, 200);
        assertThat(page.select("h1, label, .help").eachText())
                .containsExactly("Leave", "Days <off>", "In all.", "paid", "sick");
        assertThat(page.select("[checked]").val()).isEqualTo("sick");
        assertThat(page.select("main script, main img")).isEmpty();
        assertThat(english.header("Content-Security-Policy"))
                .contains("default-src 'none'", "frame-ancestors 'self' https://shop.example");
        assertThat(english.header("X-Frame-Options")).isEmpty();
        assertThat(english.header("Cache-Control")).contains("no-store");

        Document german = page(NOBODY.send("GET", address, null, "Accept-Language", "de-AT,en;q=0.5"), 200);
        assertThat(german.select("label, button").eachText()).containsExactly("Tage", "paid", "Krank", "Absenden");
        assertThat(german.select("[name=days]").val()).isEqualTo("1,5");
        assertThat(page(NOBODY.send("GET", address + "x", null, "Accept-Language", "fr"), 404)
                        .text())
                .contains("Il n’y a rien");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            decimal  | en | 12.5                | 12.5
            decimal  | en | 12,5                | 12.5
            decimal  | fr | 1 234,5             | 1234.5
            decimal  | de | 1,500               | 1.5
            decimal  | it | 1,500               | 1.5
            decimal  | de | 1.500               | Lassen Sie das Tausendertrennzeichen
            decimal  | en | 1,500               | Leave out the mark
            decimal  | en | 1,500.25            | 1500.25
            decimal  | en | 1.234,50            | 1234.5
            integer  | de | 1.000.000           | 1000000
            decimal  | en | 1,500,25            | Enter a number
            decimal  | en | -.5                 | -0.5
            integer  | de | 1,000               | Lassen Sie das Tausendertrennzeichen
            integer  | en | 2.5                 | Enter a whole number
            integer  | en | ''                  | Fill this in
            date     | en | 2027-02-30          | Enter a date
            datetime | en | 2027-07-01T09:00    | "2027-07-01T07:00:00Z"
            json     | en | {"a": [1]}          | {"a":[1]}
            json     | en | {a                  | This must be JSON
            boolean  | en | ''                  | false
            """)
    void aValueIsReadAsPeopleTypeItOrRefusedAtItsField(String type, String language, String typed, String expected) {
        TestFlow flow = publish("{}", "{params: [{name: 'v', type: '%s', required: true}], returns: ['v']}", type);
        Client.Answer answer =
                send(NOBODY, "form.zone=Europe/Oslo&v=" + Client.encoded(typed), "Accept-Language", language);
        if (Character.isUpperCase(expected.charAt(0))) {
            assertThat(page(answer, 422).select("#field-0-mistake").text()).startsWith(expected);
            assertThat(flow.allRuns()).isEmpty();
        } else
            assertThat(Json.same(flow.untilRuns("succeeded").getFirst().at("/result/v"), Json.parse(expected)))
                    .isTrue();
    }

    @Test
    void itIsSentOnceAndItsOutcomeOutlastsTheWait() {
        String role = unique("boss");
        TestFlow flow = publish("{}", """
                {params: [{name: 'who', type: 'string'}], variables: [{name: 'stage', type: 'string', streamable: true}, {name: 'reply', type: 'string'}], returns: ['reply'], nodes: [
                 {id: 'stage', type: 'setVariable', variable: 'stage', value: 'With your manager'}, {id: 'ask', type: 'approval', message: 'Go?', approvers: ['%s']},
                 {id: 'set', type: 'setVariable', variable: 'reply', value: '**Yes**, {{ who }}'}]}""", role);
        String submission = newSubmission(NOBODY);
        IntStream.range(0, 6).parallel().forEach(_ -> page(send(NOBODY, submission + "&who=%3Cb%3EAda"), 202));
        JsonNode run = flow.untilRuns("waiting").getFirst();
        assertThat(page(send(NOBODY, submission + "&who=Bob"), 202).text())
                .contains("later changes were not taken", "With your manager");

        Waits.approve(App.user(role), run);
        flow.untilRuns("succeeded");
        assertThat(page(NOBODY.get(address + "?" + submission), 200)
                        .select(".prose")
                        .html())
                .contains("<strong>Yes</strong>, &lt;b&gt;Ada");
        page(NOBODY.get(address + "?" + newSubmission(NOBODY)), 404);
    }

    @Test
    void aUserWhoseSubmissionHadToWaitIsToldWhenItEnds() {
        String role = unique("staff");
        TestFlow flow = publish(
                "{auth: {type: 'key'}, label: 'Leave'}",
                "{runBy: ['%s'], nodes: [{id: 'ask', type: 'approval', message: 'Go?', approvers: ['%1$sboss']}]}",
                role);
        Client colleague = App.user(role);
        String submission = newSubmission(colleague);
        page(send(colleague, submission), 202);
        Waits.approve(App.user(role + "boss"), flow.untilRuns("waiting").getFirst());
        flow.untilRuns("succeeded");
        assertThat(colleague
                        .items("notifications")
                        .path(0)
                        .deepCopy()
                        .asObject()
                        .retain("title", "link"))
                .isEqualTo(json(
                        "{title: 'Leave: done', link: 'home?form=%s&with=%s'}", path, submission.replace("=", "%3D")));
    }

    @Test
    void publishingWarnsOfWhatItsAccountCantOfferOrSave() {
        String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        TestFlow flow = publish(
                "{}",
                "{params: [{name: 'earlier', type: 'reference', class: '%s'}], dataSources: [{name: 's', class: '%1$s'}], nodes: [{id: 'save', type: 'persistObjects', dataSources: ['s']}]}",
                tickets);
        assertThat(flow.draft().path("warnings").toString())
                .contains("will offer no " + tickets, "will fail to save " + tickets, "Anyone can see the name");
    }

    @Test
    void aStrangerIsToldOnlyWhatAThrowWithAStatusSays() {
        publish("{auth: {type: 'public', perMinute: 3}}", """
                {params: [{name: 'kind', type: 'string'}], nodes: [{id: 'which', type: 'switch', value: '{{ kind }}',
                 cases: [{equals: 'said', nodes: [{id: 'a', type: 'throw', status: 422, message: 'Too many days.'}]}], default: [{id: 'b', type: 'throw', message: 'INTERNAL'}]}]}""");
        assertThat(page(send(NOBODY, "kind=said"), 200)
                        .select("[data-state=failed]")
                        .text())
                .contains("Too many days.");
        assertThat(page(send(NOBODY, "kind=other"), 200).text())
                .contains("on our side")
                .doesNotContain("INTERNAL");
        send(NOBODY, "kind=other");
        Client.Answer tooMany = send(NOBODY, "kind=other");
        assertThat(page(tooMany, 429).text()).contains("too many requests");
        assertThat(tooMany.header("Retry-After")).isNotEmpty();
        page(NOBODY.get(address), 200);
    }

    @Test
    void aPickerOffersAndTakesOnlyWhatTheCallerMayRead() {
        String role = unique("rep");
        String customers = App.objectClass(
                """
                {properties: [{name: 'email', type: 'string', gdpr: 'personal'}, {name: 'name', type: 'string'}, {name: 'region', type: 'string'}],
                 permissions: [{role: '%s', operations: ['read'], where: [{property: 'region', op: 'eq', value: '{{ $user.attributes.region }}'}]}, {role: '%s', operations: ['read']}]}""".formatted(role, robot),
                "{email: 'a@x.example', name: 'Acme', region: 'north'}",
                "{email: 'b@x.example', name: 'Bolt', region: 'south'}");
        List<String> ids = each(ADMIN.objects(customers), "id");
        String action =
                "{runBy: ['%s'], params: [{name: 'customer', type: 'reference', class: '%s'}], returns: ['customer']}";
        TestFlow flow = publish("{auth: {type: 'key'}}", action, role, customers);
        Client rep = App.userWith("{region: 'north'}", role);
        assertThat(page(rep.get(address), 200).select("option").eachText()).containsExactly("Choose…", "a@x.example");
        assertThat(page(rep.get(address + "?form.picker=customer&form.search=b@&customer=" + ids.getLast()), 200)
                        .select("option"))
                .hasSize(1);
        assertThat(page(send(rep, "customer=" + ids.getLast()), 422).text()).contains("Choose one of those");
        String submission = newSubmission(rep);
        assertThat(page(send(rep, submission + "&customer=" + ids.getFirst()), 200)
                        .select("#outcome")
                        .text())
                .contains("a@x.example");
        page(App.user(role).get(address + "?" + submission), 404);
        page(App.user(unique("other")).get(address), 403);
        assertThat(NOBODY.get(address + "?customer=1").header("Location"))
                .endsWith("/home?form=%s&with=customer%%3D1".formatted(path));
        page(send(NOBODY, "customer="), 401);
        assertThat(NOBODY.get(address + "?form.token=" + rep.key()).status()).isEqualTo(302);
        page(send(NOBODY, "form.token=" + rep.key(), "Origin", "https://evil.example"), 403);
        assertThat(each(rep.items("forms"), "path")).containsExactly(path);

        ADMIN.send("DELETE", "flows/" + flow.name(), null).ok();
        publish("{}", action, role, customers);
        assertThat(page(NOBODY.get(address), 200).select("option").eachText())
                .containsExactly("Choose…", "Acme", "Bolt");
    }

    @Test
    void anAppsUserIsKnownByTheirToken() {
        String secret = unique("FORM_SECRET");
        String key = "a secret that is long enough for a token";
        ADMIN.send("PUT", "secrets/" + secret, json("{value: '%s'}", key)).ok();
        publish(
                "{auth: {type: 'jwt', secret: '%s'}}".formatted(secret),
                "{variables: [{name: 'who', type: 'string', default: '{{ $user.name }}'}]}");
        UnaryOperator<String> token =
                subject -> "form.token=" + Jwt.token("HS256", key, Jwt.claims(subject, "any", 60));
        page(NOBODY.get(address), 401);
        String submission = "form.submission="
                + page(NOBODY.get(address + "?" + token.apply("ada")), 200)
                        .select("[name=form.submission]")
                        .val();
        assertThat(page(send(NOBODY, submission + "&" + token.apply("ada")), 200)
                        .select(".plain")
                        .text())
                .isEqualTo("ada");
        page(NOBODY.get(address + "?" + submission + "&" + token.apply("ada")), 200);
        page(NOBODY.get(address + "?" + submission + "&" + token.apply("bob")), 404);
    }

    @Test
    void filesComeInAndAnUnsavedOneCanBeDownloadedForAsLongAsTheRunIsKept() {
        String files = App.objectClass(
                "{file: true, permissions: [{role: '%s', operations: ['read', 'create']}]}".formatted(robot));
        publish("{}", """
                {params: [{name: 'pages', type: 'integer'}], dataSources: [{name: 'scans', class: '%s', input: true}, {name: 'made', class: '%1$s'}], returns: ['scans', 'made'], nodes: [
                 {id: 'save', type: 'persistObjects', dataSources: ['scans']}, {id: 'make', type: 'createFile', dataSource: 'made', name: 'receipt.html', content: '<p>{{ scans[0].name }}</p>'}]}""", files);
        Client.Answer sent = NOBODY.postForm(
                address, "scans", "scan.txt", "Hello".getBytes(UTF_8), "form.submission", "a-secret-of-twenty-letters");
        Document page = Awaitility.await()
                .until(
                        () -> Jsoup.parse(NOBODY.get(address + "?form.submission=a-secret-of-twenty-letters")
                                .text()),
                        now -> !now.select("[data-state=done]").isEmpty());
        assertThat(sent.status()).isIn(200, 202);
        assertThat(page(NOBODY.postForm(address, "scans", "scan.txt", new byte[1], "pages", "many"), 422)
                        .select(".mistake")
                        .eachText())
                .containsExactly("Enter a whole number, such as 12.", "Choose the files again.");
        App.bean(DataGate.class).sweepFiles(Instant.now());
        List<Client.Answer> downloads = page.select(".files a").eachAttr("href").stream()
                .map(link -> NOBODY.get(address + link))
                .toList();
        assertThat(downloads).extracting(Client.Answer::text).containsExactly("Hello", "<p>scan.txt</p>");
        assertThat(downloads.getLast().header("Content-Disposition")).startsWith("attachment");
        assertThat(downloads.getLast().header("Content-Security-Policy")).isEqualTo("sandbox");
    }

    @Test
    void aRespondNodeAnswersWhileTheRunGoesOnAndAPausedFormTakesNothing() {
        TestFlow flow = publish(
                "{}",
                "{nodes: [{id: 'say', type: 'respond', body: 'We will write to you.'}, {id: 'nap', type: 'sleep', seconds: 3600}]}");
        String submission = newSubmission(NOBODY);
        send(NOBODY, submission);
        flow.untilRuns("waiting");
        flow.make("paused").ok();
        assertThat(page(NOBODY.get(address + "?" + submission), 200)
                        .select("[data-state=done]")
                        .text())
                .contains("We will write to you.");
        page(NOBODY.get(address), 503);
        page(send(NOBODY, ""), 503);
    }
}
