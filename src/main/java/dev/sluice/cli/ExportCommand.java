package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Prints the published bundle, which is the same byte for byte until something changes.")
final class ExportCommand extends RemoteCommand {
    @Option(names = "--flow", paramLabel = "NAME", description = "Only this flow's draft, with what it uses.")
    private @Nullable String flow;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Writes it here. Unlike a shell's >, this leaves the file alone if the export fails.")
    private @Nullable Path output;

    @Override
    public Integer call() throws InterruptedException, IOException {
        byte[] bundle =
                call("GET", flow == null ? "export" : "flows/%s/export".formatted(encoded(flow)), null, Map.of());
        if (output != null) Files.write(output, bundle);
        else out().append(new String(bundle, UTF_8)).flush();
        return 0;
    }
}
