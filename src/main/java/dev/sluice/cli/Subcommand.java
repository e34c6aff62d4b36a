package dev.sluice.cli;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The base class of the subcommands. Picocli sets these fields before it calls one. */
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
