package dev.sluice.cli;

import dev.sluice.cli.SluiceCommand.Subcommand;
import dev.sluice.server.Backup;
import dev.sluice.server.Settings;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description =
                "Writes all that is stored to a new file, also while servers are running. It takes the server's SLUICE_DATA_DIR or SLUICE_DATABASE_URL.")
final class BackupCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    private String file = "";

    @Override
    public Integer call() throws IOException, SQLException {
        Backup.Manifest made = Backup.write(Settings.from(sluice.environment()), Path.of(file));
        out().println("Wrote %s to %s. %s"
                .formatted(
                        Texts.count(made.rows(), "row"),
                        file,
                        made.hasSecretKey()
                                ? "It holds the key to the stored secrets, so keep it private."
                                : "Its secrets can be read only with the same SLUICE_SECRET_KEY."));
        return 0;
    }
}
