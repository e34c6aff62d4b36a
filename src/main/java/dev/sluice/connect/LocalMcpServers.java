package dev.sluice.connect;

import dev.sluice.outbound.SecretScrubber;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** MCP servers that are local programs. Only the operator's file can define one, and one process of each serves all runs on this server. */
@Component
class LocalMcpServers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalMcpServers.class);

    private record Listing(Map<String, Program> mcpServers) {}

    private record Program(String command, List<String> args, Map<String, String> env) {}

    private final Map<String, Program> programs;
    private final Map<String, McpSession> running = new ConcurrentHashMap<>();

    LocalMcpServers(Settings settings) {
        Path file = settings.mcpPrograms();
        try {
            programs = file == null
                    ? Map.of()
                    : Shapes.read(Listing.class, Json.parse(Files.readAllBytes(file)))
                            .mcpServers();
        } catch (IOException | Failure e) {
            throw Failure.configuration("SLUICE_MCP_PROGRAMS can't be read: " + e.getMessage());
        }
    }

    Set<String> names() {
        return new TreeSet<>(programs.keySet());
    }

    McpSession session(String name) {
        Program program = programs.get(name);
        if (program == null)
            throw Failure.configuration("This server's SLUICE_MCP_PROGRAMS has no program %s.".formatted(name));
        return running.computeIfAbsent(name, _ -> start(name, program));
    }

    private McpSession start(String name, Program program) {
        var transport =
                new StdioClientTransport(
                        ServerParameters.builder(program.command())
                                .args(program.args())
                                .env(program.env())
                                .build(),
                        McpJson.MAPPER) {
                    // The program would otherwise inherit the server's keys. The SDK adds PATH, HOME and the like
                    // back.
                    @Override
                    protected ProcessBuilder getProcessBuilder() {
                        var builder = new ProcessBuilder();
                        builder.environment().clear();
                        return builder;
                    }
                };
        var scrubber = new SecretScrubber();
        scrubber.addLong(List.copyOf(program.env().values()));
        transport.setStdErrorHandler(line -> LOG.info("{}: {}", name, scrubber.scrub(line)));
        McpSession session = McpSession.withHandshake(transport, scrubber);
        Thread.startVirtualThread(() -> {
            transport.awaitForExit();
            running.remove(name);
            session.closing().run();
        });
        return session;
    }

    @Override
    public void close() {
        running.values().forEach(session -> session.closing().run());
    }
}
