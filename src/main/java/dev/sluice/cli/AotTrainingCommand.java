package dev.sluice.cli;

import dev.sluice.Sluice;
import dev.sluice.access.Users;
import dev.sluice.catalog.publish.Examples;
import dev.sluice.cli.SluiceCommand.Subcommand;
import dev.sluice.server.Settings;
import dev.sluice.value.Ids;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine.Command;

/** The training run for the JVM's AOT cache: it starts a server in a temporary folder, and runs an example many times. */
@Command(name = "train", hidden = true)
final class AotTrainingCommand extends Subcommand {
    private static final int RUNS = 200;

    @Override
    public Integer call() throws IOException {
        Path folder = Files.createTempDirectory("sluice-train");
        String key = Ids.token();
        try (ConfigurableApplicationContext server = Sluice.start(Settings.from(
                Map.of("SLUICE_PORT", "0", "SLUICE_DATA_DIR", folder.toString(), "SLUICE_ADMIN_KEY", key)))) {
            server.getBean(Examples.class).add(server.getBean(Users.class).admin(), "helpdesk");
            String address = "http://127.0.0.1:" + server.getEnvironment().getProperty("local.server.port");
            try (HttpClient client = HttpClient.newHttpClient()) {
                var request = HttpRequest.newBuilder(URI.create(address + "/hooks/support"))
                        .header("Authorization", "Bearer " + key)
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build();
                for (int run = 0; run < RUNS; run++)
                    client.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                            .join();
            }
        } finally {
            FileSystemUtils.deleteRecursively(folder);
        }
        return 0;
    }
}
