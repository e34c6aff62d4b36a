package dev.sluice.cli;

import dev.sluice.store.Backup;
import dev.sluice.store.Restore;
import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jooq.exception.DataAccessException;

/** What the jar does when it is given words. */
public final class Commands {
    private static final String USAGE = """
            sluice                serves
            sluice backup FILE    writes all that is stored to a new file, also while servers are running
            sluice restore FILE   fills a new data folder, or an empty database, from such a file
            Both use SLUICE_DATA_DIR or SLUICE_DATABASE_URL, as the server does.""";

    private Commands() {}

    /** Gives the exit code: 0 if it is done, 1 if it failed, and 2 if the words make no sense. */
    public static int run(List<String> words, Settings settings, PrintStream out, PrintStream errors) {
        String command = words.getFirst();
        if (words.stream().anyMatch(Set.of("help", "-h", "--help")::contains)) {
            out.println(USAGE);
            return 0;
        }
        if (words.size() != 2 || !Set.of("backup", "restore").contains(command)) {
            errors.println(USAGE);
            return 2;
        }
        Path file = Path.of(words.getLast());
        try {
            out.println(
                    command.equals("backup")
                            ? backedUp(Backup.write(settings, file), file)
                            : restored(Restore.from(settings, file), settings));
            return 0;
        } catch (Failure failure) {
            errors.println(failure.getMessage());
        } catch (IOException | SQLException | DataAccessException e) {
            errors.println("The %s failed: %s".formatted(command, e));
        }
        return 1;
    }

    private static String backedUp(Backup.Manifest made, Path file) {
        return "Wrote %s to %s. %s"
                .formatted(
                        Texts.count(made.rows(), "row"),
                        file,
                        made.hasSecretKey()
                                ? "It holds the key to the stored secrets, so keep it private."
                                : "Its secrets can be read only with the same SLUICE_SECRET_KEY.");
    }

    private static String restored(Backup.Manifest read, Settings settings) {
        return "Restored %s from the backup of %s.%s"
                .formatted(
                        Texts.count(read.rows(), "row"),
                        read.madeAt().truncatedTo(ChronoUnit.SECONDS),
                        read.hasSecretKey()
                                ? " The key to its secrets is in %s."
                                        .formatted(settings.dataDir().resolve(Settings.SECRET_KEY_FILE))
                                : " Start Sluice with the SLUICE_SECRET_KEY that it had.");
    }
}
