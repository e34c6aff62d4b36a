package dev.sluice.cli;

import dev.sluice.cli.SluiceCommand.Subcommand;
import dev.sluice.server.Backup;
import dev.sluice.server.Restore;
import dev.sluice.server.Settings;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Fills a new SLUICE_DATA_DIR, or an empty database at SLUICE_DATABASE_URL, from a backup.")
final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    private String file = "";

    @Override
    public Integer call() throws IOException, SQLException {
        Settings settings = Settings.from(sluice.environment());
        Backup.Manifest read = Restore.from(settings, Path.of(file));
        out().println("Restored %s from the backup of %s. %s"
                .formatted(
                        Texts.count(read.rows(), "row"),
                        read.madeAt().truncatedTo(ChronoUnit.SECONDS),
                        read.hasSecretKey()
                                ? "The key to its secrets is in %s."
                                        .formatted(settings.dataDir().resolve(Settings.SECRET_KEY_FILE))
                                : "Start Sluice with the SLUICE_SECRET_KEY that it had."));
        return 0;
    }
}
