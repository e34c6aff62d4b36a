package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpResponse;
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

    @Option(names = "--drafts", description = "Every flow as its draft, also those that have never been published.")
    private boolean drafts;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description =
                    "Writes it here. Unlike a shell's >, this leaves the file alone if the export fails. A folder, or a name that ends with /, gets a file for each flow, class and model.")
    private @Nullable String output;

    @Option(names = "--project", paramLabel = "NAME", description = "Only this project's flows, with what they use.")
    private @Nullable String project;

    @Override
    public Integer call() throws InterruptedException, IOException {
        boolean toFolder = output != null
                && (output.endsWith("/") || output.endsWith(File.separator) || Files.isDirectory(Path.of(output)));
        if (flow != null && (project != null || toFolder))
            throw new SluiceCommand.ExitException(
                    SluiceCommand.WRONG, "--flow gives one file, so it goes with neither --project nor a folder.");
        String all = "export?drafts=" + drafts + (project == null ? "" : "&project=" + encoded(project));
        HttpResponse<byte[]> answer =
                send("GET", flow == null ? all : "flows/%s/export".formatted(encoded(flow)), null, Map.of());
        long lacking =
                answer.headers().firstValueAsLong("Sluice-Unpublished-Flows").orElse(0);
        if (lacking > 0)
            errors().println("warning: This leaves out %s. With --drafts, it has every flow."
                    .formatted(Texts.count(lacking, "unpublished flow")));
        byte[] bundle = answer.body();
        if (output == null) out().append(new String(bundle, UTF_8)).flush();
        else if (!toFolder) Files.write(Path.of(output), bundle);
        else
            new FolderExport(Path.of(output))
                    .write(Json.parse(bundle), Json.parse(call("GET", "bundle.schema.json", null, Map.of())))
                    .forEach(errors()::println);
        return 0;
    }
}
