package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.DataReader;
import dev.sluice.flow.Scope;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files that an agent could open itself, and so may hand to a worker. */
public final class ShareableFiles {
    @FunctionalInterface
    interface FileSource {
        Optional<TaskFile> find(String id, Scope scope, DataReader database);
    }

    private final List<FileSource> sources = new ArrayList<>();

    void add(FileSource source) {
        sources.add(source);
    }

    /** @param wanted a file's id, or an attachment's name */
    public TaskFile find(String wanted, List<TaskFile> attachments, Scope scope, DataReader database) {
        return sources.stream()
                .flatMap(source -> source.find(wanted, scope, database).stream())
                .findFirst()
                .or(() -> attachments.reversed().stream()
                        .filter(file -> file.name().equals(wanted))
                        .findFirst())
                .orElseThrow(() -> Failure.validation(
                        "You have no file %s. Give the id of one that you can read, or the name of an attached one."
                                .formatted(Json.quoted(wanted))));
    }
}
