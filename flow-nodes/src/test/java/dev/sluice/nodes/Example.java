package dev.sluice.nodes;

import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A node's or tool's example, as it stands in flow-nodes/examples. */
record Example(Class<?> type, Path file) {
    static Stream<Example> all() {
        return Stream.concat(of(NodeType.class, ""), of(Tool.class, "tools/"));
    }

    private static Stream<Example> of(Class<?> family, String folder) {
        return Kinds.of(family).entrySet().stream()
                .map(kind ->
                        new Example(kind.getValue(), Path.of("flow-nodes/examples", folder + kind.getKey() + ".json")));
    }

    Kind kind() {
        return Kinds.kind(type);
    }

    String text() {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
