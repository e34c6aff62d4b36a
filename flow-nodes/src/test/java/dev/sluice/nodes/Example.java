package dev.sluice.nodes;

import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A node's, tool's or polling trigger's example, as it stands in flow-nodes/examples. */
record Example(Class<?> type, Path file) {
    static Stream<Example> ofNodesAndTools() {
        return Stream.concat(of(NodeType.class, ""), of(Tool.class, "tools/"));
    }

    static Stream<Example> ofTriggers() {
        return of(PollingTrigger.class, "triggers/");
    }

    /** Such a kind has its example among the tests' resources, and no page in docs/reference. */
    static boolean isForTestsOnly(Class<?> type) {
        return type.getProtectionDomain()
                .getCodeSource()
                .equals(Example.class.getProtectionDomain().getCodeSource());
    }

    private static Stream<Example> of(Class<?> family, String folder) {
        return Kinds.of(family).entrySet().stream()
                .map(kind -> new Example(
                        kind.getValue(),
                        Path.of(
                                isForTestsOnly(kind.getValue())
                                        ? "src/test/resources/META-INF/sluice/examples"
                                        : "flow-nodes/examples",
                                folder + kind.getKey() + ".json")));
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
