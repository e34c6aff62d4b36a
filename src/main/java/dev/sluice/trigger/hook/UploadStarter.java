package dev.sluice.trigger.hook;

import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.LongWork;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Starts a run with the files that came with its request. It is stored when this returns. */
public record UploadStarter(DataGate data, Runner runner) {
    /** @param files by the input data source that takes them */
    public RunHandle start(
            RunInput input,
            @Nullable IdempotencyKey key,
            Map<String, List<FileContent>> files,
            ArgumentReader arguments,
            DataWriter database) {
        List<UUID> staged = new ArrayList<>();
        try {
            long size = files.values().stream()
                    .flatMap(List::stream)
                    .mapToLong(file -> file.content().size())
                    .sum();
            try (var _ = LongWork.awaitTurnToStore(size)) {
                files.forEach(
                        (source, its) -> staged.addAll(arguments.addFiles(input.params(), source, its, database)));
            }
            return runner.startStored(input, key, run -> {
                if (!staged.isEmpty()) data.giveFiles(staged, run.id());
                staged.clear();
            });
        } finally {
            // Those of a request that was refused, or was a repeat.
            if (!staged.isEmpty()) data.discardFiles(staged);
        }
    }
}
