package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** The command line: what the jar runs when it is given arguments. */
@Command(
        name = "sluice",
        description = "With no command, it serves.",
        scope = ScopeType.INHERIT,
        usageHelpAutoWidth = true,
        subcommands = {
            PlanCommand.class,
            ApplyCommand.class,
            HistoryCommand.class,
            RollbackCommand.class,
            ExportCommand.class,
            RunCommand.class,
            TestFlowsCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            AotTrainingCommand.class
        },
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:It was refused, the run did not succeed, or a test failed",
            "2:The command line or a file is wrong",
            "3:The server can't be reached, or doesn't take the key",
            "4:The run has not ended",
            "5:With plan --check: something would change"
        })
public final class SluiceCommand {
    static final int REFUSED = 1;
    static final int WRONG = 2;
    static final int UNREACHABLE = 3;
    static final int NOT_ENDED = 4;
    static final int WOULD_CHANGE = 5;

    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this.")
    @SuppressWarnings("UnusedVariable") // picocli acts on it
    private boolean help;

    private final Map<String, String> environment;
    private final InputStream in;

    private SluiceCommand(Map<String, String> environment, InputStream in) {
        this.environment = environment;
        this.in = in;
    }

    /** Returns the exit code. Results go to {@code out}, and everything else to {@code errors}. */
    public static int run(
            List<String> words,
            Map<String, String> environment,
            InputStream in,
            OutputStream out,
            OutputStream errors) {
        return new CommandLine(new SluiceCommand(environment, in))
                .setOut(new PrintWriter(out, true, UTF_8))
                .setErr(new PrintWriter(errors, true, UTF_8))
                // A param's value may well start with @.
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((thrown, command, _) -> {
                    command.getErr()
                            .println(
                                    thrown instanceof Failure || thrown instanceof ExitException
                                            ? thrown.getMessage()
                                            : "The %s failed: %s".formatted(command.getCommandName(), thrown));
                    return thrown instanceof ExitException exit ? exit.code() : REFUSED;
                })
                .execute(words.toArray(String[]::new));
    }

    Map<String, String> environment() {
        return environment;
    }

    /** @param file a path, or - for standard input */
    byte[] read(String file) {
        try {
            return file.equals("-") ? in.readAllBytes() : Files.readAllBytes(Path.of(file));
        } catch (IOException e) {
            throw new ExitException(
                    WRONG,
                    "Can't read %s: %s"
                            .formatted(
                                    file,
                                    e instanceof java.nio.file.NoSuchFileException
                                            ? "there is no such file."
                                            : e.getMessage()));
        }
    }

    /** Ends a command with a message and an exit code. */
    static class ExitException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final int code;

        ExitException(int code, String message) {
            super(message, null, false, false);
            this.code = code;
        }

        int code() {
            return code;
        }
    }

    /** The base class of the subcommands. Picocli sets these fields before it calls one. */
    @SuppressWarnings("NullAway.Init")
    abstract static class Subcommand implements java.util.concurrent.Callable<Integer> {
        @CommandLine.ParentCommand
        SluiceCommand sluice;

        @CommandLine.Spec
        private CommandSpec spec;

        PrintWriter out() {
            return spec.commandLine().getOut();
        }

        PrintWriter errors() {
            return spec.commandLine().getErr();
        }
    }
}
