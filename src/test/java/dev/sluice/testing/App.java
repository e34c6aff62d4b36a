package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;

import dev.sluice.Sluice;
import dev.sluice.store.Settings;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** The one application, on the one PostgreSQL, that all tests share. */
public final class App {
    private static final String ADMIN_KEY = Ids.token();
    private static final ConfigurableApplicationContext CONTEXT = start();

    public static final String ADDRESS = "http://127.0.0.1:"
            + ((WebServerApplicationContext) CONTEXT).getWebServer().getPort();
    public static final Client ADMIN = new Client("admin", ADMIN_KEY);
    public static final Client NOBODY = new Client("", null);

    private App() {}

    private static ConfigurableApplicationContext start() {
        try {
            // Not under target/, as PostgreSQL must be able to reach it whoever owns the project's folder.
            Path data = Files.createTempDirectory("sluice-test");
            ConfigurableApplicationContext context = Sluice.start(Settings.from(Map.of(
                    "SLUICE_PORT",
                    "0",
                    "SLUICE_DATA_DIR",
                    data.toString(),
                    "SLUICE_ADMIN_KEY",
                    ADMIN_KEY,
                    "SLUICE_SMTP_URL",
                    Mailbox.url(),
                    "SLUICE_MAIL_FROM",
                    "Sluice <sluice@sender.example>",
                    "SLUICE_EGRESS_ALLOW",
                    FakeServer.HOST)));
            SpringApplication.getShutdownHandlers()
                    .add(() -> org.springframework.util.FileSystemUtils.deleteRecursively(data.toFile()));
            return context;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T bean(Class<T> type) {
        return CONTEXT.getBean(type);
    }

    public static Client user(String... roles) {
        return userWith("{}", roles);
    }

    public static Client userWith(String attributes, String... roles) {
        String name = Documents.unique("user");
        ADMIN.post("users", json("{name: '%s', roles: %s, attributes: %s}", name, Json.text(roles), attributes))
                .ok();
        return new Client(
                name,
                ADMIN.post("users/" + name + "/keys", "{}").ok().path("key").stringValue());
    }

    /** @param settings the class without its name */
    public static String objectClass(String settings, String... objects) {
        String name = Documents.unique("Thing");
        ADMIN.apply("classes", json(settings).asObject().put("name", name)).ok();
        for (String object : objects)
            ADMIN.post("classes/" + name + "/objects", object).ok();
        return name;
    }

    /** Publishes a flow. The first action is called main unless it says otherwise, and returns its variables. */
    public static TestFlow flow(JsonNode... actions) {
        var flow = new TestFlow(Documents.unique("flow"));
        ADMIN.apply("flows", flow.document(actions)).ok();
        return flow;
    }

    public static TestFlow flow(String action, Object... values) {
        return flow(json(action, values));
    }

    /** The problems that such an action is refused with, each as "place: message" with the place inside the action. */
    public static List<String> refusal(String action, Object... values) {
        return ADMIN.apply("flows", new TestFlow(Documents.unique("flow")).document(json(action, values)))
                .is(422)
                .path("problems")
                .valueStream()
                .map(problem -> problem.path("path").stringValue().replace("/flows/0/actions/0/", "") + ": "
                        + problem.path("message").stringValue())
                .toList();
    }
}
