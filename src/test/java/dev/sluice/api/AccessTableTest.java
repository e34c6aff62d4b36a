package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteAlias;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeSlack;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Calls every route and opens every screen as each kind of caller, and holds the answers to access.txt. */
class AccessTableTest {
    private static final Pattern LINE = Pattern.compile("((?:\\S+ ){6}) (\\w+) (\\S+)(?: (?!!)(.*?))?( !)?");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");
    private static final String TEAM = unique("team");
    private static final Client BUILDER = App.user("builder", TEAM);
    private static final FakeModel MODEL = FakeModel.that(FakeTurn.says("Hello."));
    private static final String ROBOT = App.account();
    private static final List<Client> CALLERS = List.of(
            App.NOBODY,
            TestChat.of(MODEL, "{auth: {type: 'public'}}", "{}", "{}")
                    .begin(App.NOBODY)
                    .owner(),
            App.user("viewer", TEAM),
            App.user(unique("other")),
            BUILDER,
            App.user("admin"));

    private record Row(String expected, String method, String path, String body, boolean usesUp) {
        String route() {
            String whole = method.equals("SCREEN") || path.startsWith("/") ? path : "/api/v1/" + path;
            return method + " " + whole.replaceFirst("\\?.*", "").replaceAll("\\{\\w+}", "*");
        }
    }

    /** What the placeholders stand for. Each is made when it is first needed. */
    private static final class Things {
        private final Map<String, String> made = new HashMap<>();

        String fill(String text) {
            return PLACEHOLDER.matcher(text).replaceAll(name -> get(name.group(1)));
        }

        private String get(String name) {
            if (name.equals("new")) return unique("made");
            if (!made.containsKey(name)) made.put(name, make(name));
            return made.get(name);
        }

        private String make(String name) {
            return switch (name) {
                case "of" -> "flow";
                case "page" -> "log";
                case "app" -> "notes";
                case "service" -> "slack";
                case "action" -> "main";
                case "version" -> "1";
                case "model" -> MODEL.name();
                case "spareModel" -> FakeModel.that(FakeTurn.says("Hello.")).name();
                case "user" -> App.user().name();
                case "key" -> id(ADMIN.post(fill("users/{user}/keys"), "{}"));
                case "value" ->
                    ADMIN.send("PUT", "env/" + unique("VALUE"), "{value: 'x'}")
                            .ok()
                            .path("name")
                            .stringValue();
                case "secret" ->
                    ADMIN.send("PUT", "secrets/" + unique("SECRET"), "{value: 'x'}")
                            .ok()
                            .path("name")
                            .stringValue();
                case "mcp" ->
                    FakeMcp.connect(new FakeServer(new FakeMcp()).url(), "{sharedWith: ['%s']}".formatted(TEAM));
                case "channel" ->
                    new FakeSlack()
                            .publish(TestChat.of(FakeModel.that(FakeTurn.says("Hello."))), null)
                            .channel();
                case "connection" -> {
                    var provider = new FakeTokens();
                    yield provider.connect(json(provider.forPeople())
                            .asObject()
                            .set("sharedWith", Json.of(List.of(TEAM)))
                            .toString());
                }
                case "database" -> {
                    String connection = unique("erp");
                    Store.POSTGRESQL
                            .database()
                            .connect(
                                    connection,
                                    "reader",
                                    Store.POSTGRESQL.database().port(),
                                    "{sharedWith: ['%s']}".formatted(TEAM))
                            .ok();
                    yield connection;
                }
                case "databaseUrl" ->
                    Store.POSTGRESQL.database().url(Store.POSTGRESQL.database().port());
                case "databasePassword" -> TeamDatabase.PASSWORD;
                case "table" ->
                    Store.POSTGRESQL
                            .database()
                            .tableFor(unique("Row"), Json.array())
                            .path("name")
                            .stringValue();
                case "rule" -> id(ADMIN.post("rules", fill("{flow: '{flow}', effect: 'tag'}")));
                case "flow" -> flow();
                case "class", "fileClass" -> objectClass(name.equals("fileClass"));
                case "object" -> id(BUILDER.post(fill("classes/{class}/objects"), "{}"));
                case "file" -> id(BUILDER.upload(get("fileClass"), "a.txt", "words".getBytes(UTF_8)));
                case "run" -> id(BUILDER.post(fill("flows/{flow}/actions/main/runs"), "{}"));
                case "rehearsal" -> id(BUILDER.post(fill("flows/{flow}/actions/main/runs?rehearse=true"), "{}"));
                case "test" ->
                    BUILDER.post(fill("flows/{flow}/tests"), fill("{name: '{new}', fromRun: '{run}'}"))
                            .ok()
                            .path("name")
                            .stringValue();
                case "evaluation" ->
                    id(BUILDER.post(fill("flows/{flow}/evaluations"), "{action: 'main', cases: [{name: 'One'}]}"));
                case "batch" ->
                    new TestBatch(
                                    BUILDER,
                                    id(BUILDER.post(
                                            fill("flows/{flow}/actions/main/batches/sheet"),
                                            "text\nOne".getBytes(UTF_8))))
                            .atRest()
                            .id();
                case "filled" -> {
                    get("object");
                    yield get("class");
                }
                case "taking" -> "take";
                case "approval" ->
                    Waits.forApprovals(
                                    BUILDER,
                                    BUILDER.post(fill("flows/{flow}/actions/ask/runs"), "{}")
                                            .is(202),
                                    1)
                            .getFirst()
                            .path("id")
                            .stringValue();
                case "automation" ->
                    BUILDER.items(fill("automations?flow={flow}"))
                            .valueStream()
                            .filter(one -> one.path("type").stringValue().equals("schedule"))
                            .findFirst()
                            .orElseThrow()
                            .path("id")
                            .stringValue();
                case "conversation" -> id(BUILDER.post(fill("chats/{flow}/conversations"), "{}"));
                case "aimed" -> {
                    String id = make("conversation");
                    BUILDER.post("conversations/" + id + "/messages", "{text: '/goal Done'}")
                            .ok();
                    yield id;
                }
                case "memory" ->
                    id(BUILDER.post("memories", fill("{namespace: '{new}', personal: true, key: 'a', value: 'b'}")));
                case "memoryVersion" ->
                    BUILDER.items(fill("memories/{memory}/versions"))
                            .at("/0/id")
                            .stringValue();
                case "skill" ->
                    BUILDER.send("PUT", fill("skills/{new}"), "{description: 'One.', instructions: 'Do it.'}")
                            .ok()
                            .path("name")
                            .stringValue();
                case "attachment" ->
                    id(BUILDER.post(
                            fill("conversations/{conversation}/attachments?name=a.txt"), "words".getBytes(UTF_8)));
                case "token" ->
                    BUILDER.post(fill("conversations/{conversation}/share"), null)
                            .ok()
                            .path("token")
                            .stringValue();
                default -> throw new AssertionError("access.txt has the unknown placeholder " + name);
            };
        }

        private static String id(Client.Answer answer) {
            return answer.ok().path("id").stringValue();
        }

        private static String flow() {
            String name = unique("flow");
            ADMIN.send("PATCH", "users/" + ROBOT, json("{sharedWith: ['%s']}", TEAM))
                    .ok();
            BUILDER.apply(
                            "flows",
                            json("""
                    {name: 'NAME', viewers: ['TEAM'], actions: [
                      {name: 'main', nodes: [{id: 'say', type: 'log', message: 'Hello'}], runBy: ['TEAM', 'ROBOT'], params: [{name: 'text', type: 'string'}], dataSources: [{name: 'history', class: '$Message'}],
                       triggers: [{type: 'chat', name: 'NAME', param: 'text', messages: 'history', auth: {type: 'key'}}, {type: 'mcp'},
                         {type: 'http', path: 'NAME', auth: {type: 'key'}}, {type: 'form', path: 'NAME', auth: {type: 'key'}}, {type: 'schedule', at: '2099-01-01 00:00', runAs: 'ROBOT', allowOverlap: true}]},
                      {name: 'take', runBy: ['TEAM'], params: [{name: 'object', type: 'json'}]},
                              {name: 'ask', runBy: ['TEAM'], nodes: [{id: 'ask', type: 'approval', message: 'May I?'}]}]}""".replace("NAME", name).replace("TEAM", TEAM).replace("ROBOT", ROBOT)))
                    .ok();
            ADMIN.send("PUT", "allowances/flow/" + name, "{}").ok();
            return name;
        }

        private static String objectClass(boolean isFile) {
            String name = unique("Thing");
            BUILDER.apply(
                            "classes",
                            json(
                                    "{name: '%s', file: %s, viewers: ['%s'], properties: [{name: 'title', type: 'string'}], permissions: [{role: '%s', operations: ['read', 'create', 'update', 'delete'], direct: true}]}",
                                    name, isFile, TEAM, TEAM))
                    .ok();
            return name;
        }
    }

    private static List<Row> rows(boolean screens) throws IOException {
        return new ClassPathResource("access.txt")
                .getContentAsString(UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> {
                    Matcher parts = LINE.matcher(line);
                    assertThat(parts.matches()).as(line).isTrue();
                    return new Row(
                            parts.group(1).strip(),
                            parts.group(2),
                            parts.group(3),
                            parts.group(4),
                            parts.group(5) != null);
                })
                .filter(row -> row.method().equals("SCREEN") == screens)
                .toList();
    }

    @Test
    void theTableHasEveryRouteAndScreen() throws IOException {
        Set<String> served = new TreeSet<>();
        App.bean(RequestMappingHandlerMapping.class).getHandlerMethods().forEach((route, handler) -> {
            if (!handler.getBeanType().getName().startsWith("dev.sluice")) return;
            Set<RequestMethod> methods = route.getMethodsCondition().getMethods();
            // One that takes any method and any path below it stands in the table once.
            if (methods.isEmpty())
                served.add(Collections.min(route.getPatternValues())
                        .replace("/hooks/*/**", "/hooks/*")
                        .replace("{token}", "*")
                        .replaceFirst("^/agui/.*", "/api/**"));
            methods.forEach(method -> route.getPatternValues()
                    .forEach(pattern -> served.add(
                            method + " " + pattern.replace("/*/**", "/*").replaceAll("\\{\\w+}", "*"))));
        });
        new ClassFileImporter()
                .importPackages("dev.sluice.ui").stream()
                        .filter(view -> view.isAnnotatedWith(Route.class))
                        .flatMap(view -> Stream.concat(
                                Stream.of(view.getAnnotationOfType(Route.class).value()),
                                view.tryGetAnnotationOfType(RouteAlias.class).map(RouteAlias::value).stream()))
                        // The start page is the screen of flows.
                        .filter(path -> !path.isEmpty())
                        .forEach(path -> served.add("SCREEN " + path.replaceAll(":\\w+", "*")));
        assertThat(Stream.concat(rows(false).stream(), rows(true).stream())
                        .map(row -> row.route().replaceFirst("^\\w+ (?=/hooks/|/callbacks/|/api/\\*\\*)", "")))
                .containsExactlyInAnyOrderElementsOf(served);
    }

    @Test
    void eachRouteAnswersEachCallerAsTheTableSays() throws IOException {
        var things = new Things();
        List<String> wrong = new ArrayList<>();
        for (Row row : rows(false)) {
            List<String> statuses = new ArrayList<>();
            for (Client caller : CALLERS) {
                String text = row.body() == null ? null : things.fill(row.body());
                Object body = text == null || text.startsWith("{")
                        ? text
                        : text.translateEscapes().getBytes(UTF_8);
                int status = caller.send(
                                row.method(),
                                things.fill(row.path()),
                                body,
                                "Accept",
                                "application/json, */*" + (row.path().startsWith("/mcp") ? ", text/event-stream" : ""))
                        .status();
                statuses.add(String.valueOf(status));
                if (row.usesUp() && status < 300) things = new Things();
            }
            if (!String.join(" ", statuses).equals(row.expected()))
                wrong.add(String.join(" ", statuses) + " " + row.route());
        }
        assertThat(wrong).isEmpty();
    }

    @Test
    void eachScreenOpensForThoseThatTheTableSays() throws IOException {
        var things = new Things();
        List<Row> rows = rows(true);
        Map<String, String> seen = new LinkedHashMap<>();
        BinaryOperator<String> joined = (earlier, now) -> earlier + " " + now;
        for (Client caller : CALLERS) {
            if (caller.name().isEmpty()) {
                // The server turns these away before any page is drawn, so no browser is needed.
                for (Row row : rows)
                    seen.merge(
                            row.path(),
                            caller.send("GET", "/" + things.fill(row.path()), null, "Accept", "text/html")
                                                    .status()
                                            == 302
                                    ? "L"
                                    : "+",
                            joined);
                continue;
            }
            try (Screen screen = Screen.signedIn(caller)) {
                for (Row row : rows) seen.merge(row.path(), outcome(screen, things.fill(row.path())), joined);
                assertThat(screen.page.getByText("Audit log").count())
                        .isEqualTo(caller.equals(CALLERS.getLast()) ? 1 : 0);
            }
        }
        assertThat(seen).isEqualTo(rows.stream().collect(Collectors.toMap(Row::path, Row::expected)));
    }

    private static String outcome(Screen screen, String path) {
        screen.follow("/" + path);
        screen.page.locator(".sign-in, .screen").first().waitFor();
        if (!path.equals("login") && screen.page.url().endsWith("/login")) return "L";
        return screen.page.getByText("This can't be opened").count() > 0 ? "-" : "+";
    }
}
