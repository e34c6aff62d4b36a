package dev.sluice.cli;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** What every command has. Picocli sets the fields of these before it calls them. */
@SuppressWarnings("NullAway.Init")
abstract class Subcommand implements java.util.concurrent.Callable<Integer> {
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
