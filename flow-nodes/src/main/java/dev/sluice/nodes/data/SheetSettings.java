package dev.sluice.nodes.data;

import dev.sluice.data.FileContent;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** The settings of the nodes that read a file's rows. Most are an import's hints. */
interface SheetSettings extends NodeType {
    String SHEET = "For a workbook with several sheets.";
    String ENCODING = "For files that are not UTF-8, such as windows-1252. Left out, a file's type may name one.";
    String DATES = "Whether 03/04/2001 has the day or the month first.";
    String DECIMAL = "Whether 1,234 and 1.234 have a decimal point or a decimal comma.";
    String TIME_ZONE = "For times that name no zone. Left out, it is the caller's or the installation's.";
    String FOOTER = "How many rows at the end to leave out, such as a total.";
    String BATCH = "For a long file: takes this many rows at a time, and runs the nodes inside for each batch.";

    @Nullable
    Binding<String> sheet();

    @Nullable
    Binding<String> encoding();

    @Nullable
    Binding<ImportHints.Dates> dates();

    @Nullable
    Binding<ImportHints.Decimal> decimal();

    @Nullable
    Binding<String> timeZone();

    @Nullable
    Binding<Integer> footer();

    List<String> ignore();

    Map<String, String> columns();

    @Nullable
    Integer batch();

    Block nodes();

    default ImportHints hints(Scope scope, Map<String, String> matchBy) {
        return new ImportHints(
                scope.resolveIfSet(dates()),
                scope.resolveIfSet(decimal()),
                scope.resolveIfSet(encoding()),
                scope.resolveIfSet(timeZone()),
                scope.resolveIfSet(sheet()),
                scope.resolveIfSet(footer()),
                ignore(),
                columns(),
                matchBy,
                null);
    }

    /**
     * Has the whole file read into staged batches, so that a wrong row fails the node before any is used. Then runs the nodes for each.
     *
     * @param load puts a batch, which is the file with other content, into the variable or the data source. It gives the number of rows
     * @return what the log says of it
     */
    default String inBatches(
            Frame frame,
            TrackedObject file,
            Function<Scope, Effect<List<Bytes>>> split,
            ToIntBiFunction<Frame, TrackedObject> load) {
        UUID[] batches = frame.call(
                "split",
                UUID[].class,
                context -> context.perform(context.resolve(split)).stream()
                        .map(batch -> context.stage(new FileContent("batch.json", "application/json", batch)))
                        .toArray(UUID[]::new));
        long rows = 0;
        int done = 0;
        for (boolean goesOn = true; goesOn && done < batches.length; ) {
            var batch = new TrackedObject(file.object(), null, List.of(), batches[done]);
            Frame round = frame.at(++done);
            // Otherwise each step's result would count until the node ends.
            try (var _ = Memory.scope()) {
                rows += load.applyAsInt(round, batch);
            }
            goesOn = Jump.loopGoesOnAfter(() -> round.run(nodes()));
        }
        return "%s in %,d %s".formatted(Texts.count(rows, "row"), done, done == 1 ? "batch" : "batches");
    }

    default void checkBatches(Check check) {
        if (batch() == null && !nodes().nodes().isEmpty())
            check.problem(this, "batch", "The nodes inside run for each batch, so say how many rows one has.");
    }

    @Override
    default List<Lane> lanes() {
        return batch() == null && nodes().nodes().isEmpty() ? List.of() : NodeType.super.lanes();
    }

    @Override
    default FlowContext contextOf(String setting, FlowContext outer) {
        return setting.equals("nodes") ? outer.looping() : outer;
    }
}
