package dev.sluice.nodes.agent.tool.code;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.WrittenFiles;
import dev.sluice.nodes.agent.tool.data.ToolOnDataSource;
import dev.sluice.nodes.agent.tool.file.FileBudget;
import dev.sluice.nodes.agent.tool.file.NewFile;
import dev.sluice.nodes.agent.tool.file.WriteFileFunctions;
import dev.sluice.script.Sandbox;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The data sources as an agent's code has them.
 *
 * @param tools the agent's own tools on data sources. Code must not see the properties that those hide
 */
record CodeDataSources(FlowContext context, List<String> names, RunFormat format, List<ToolOnDataSource> tools) {
    static CodeDataSources of(Frame frame, List<String> names) {
        return new CodeDataSources(
                frame.context(),
                names,
                frame.format(),
                frame.format() == RunFormat.V1
                        ? List.of()
                        : Shapes.all(ToolOnDataSource.class, frame.context().node(frame.node()))
                                .toList());
    }

    private DataClass dataClass(String name) {
        return context.classOf(name).orElseThrow();
    }

    List<String> ofFiles() {
        return names.stream().filter(name -> dataClass(name).isFile()).toList();
    }

    private List<String> shown(String name) {
        List<ToolOnDataSource> onIt = tools.stream()
                .filter(tool -> tool.dataSource().name().equals(name))
                .toList();
        return Named.names(dataClass(name).allProperties().stream()
                .filter(property -> isShown(property, dataClass(name), onIt))
                .toList());
    }

    private boolean isShown(Property property, DataClass dataClass, List<ToolOnDataSource> onIt) {
        if (property.gdpr() != null) return false;
        if (onIt.isEmpty()) return format == RunFormat.V1 || !KeepsTraces.areIn(property, dataClass, context);
        return Named.find(dataClass.definition().properties(), property.name()).isEmpty()
                || onIt.stream().anyMatch(tool -> tool.selected().contains(property.name()));
    }

    Visibility visibility() {
        return new Visibility.Derived(names.stream()
                .flatMap(name -> shown(name).stream().map(property -> "code." + name + "." + property))
                .toList());
    }

    /** For a model. */
    String describe() {
        return names.stream()
                .map(name -> "%s is a list of { %s }.".formatted(name, String.join(", ", shown(name))))
                .collect(joining(" "));
    }

    /** Each one's objects, without what is marked gdpr. */
    Map<String, JsonNode> objects(CallContext context) {
        Values now = context.snapshot(Set.copyOf(names));
        Map<String, JsonNode> objects = new TreeMap<>();
        for (String name : names) {
            Set<String> shown = Set.copyOf(shown(name));
            objects.put(
                    name,
                    Json.array()
                            .addAll(requireNonNull(now.get(name))
                                    .valueStream()
                                    .map(object -> Json.copy(object).retain(shown))
                                    .toList()));
        }
        return objects;
    }

    /** A step that lists the files, each as "dataSource/name". Where two share a name, the later has it and the earlier gets its id in front. */
    Listed list(Frame call) {
        return ofFiles().isEmpty()
                ? new Listed(Map.of())
                : call.step("given", Listed.class, scope -> {
                    Map<String, TrackedObject> files = new TreeMap<>();
                    for (String name : ofFiles()) {
                        for (TrackedObject tracked : scope.source(name).all().reversed()) {
                            String own = tracked.object().path("name").stringValue();
                            if (files.putIfAbsent(name + "/" + own, tracked) != null)
                                files.put(name + "/" + tracked.id() + "-" + own, tracked);
                        }
                    }
                    if (files.size() > 1_000
                            || files.values().stream()
                                            .mapToLong(tracked -> tracked.object()
                                                    .path("size")
                                                    .longValue())
                                            .sum()
                                    > Sandbox.FOLDER_MB << 20)
                        throw Failure.limit(
                                "Code can be given at most 1,000 files, of %d MB in all.".formatted(Sandbox.FOLDER_MB));
                    return new Listed(files);
                });
    }

    record Listed(Map<String, TrackedObject> files) {}

    FileContent content(String path, TrackedObject file, CallContext context) {
        return file.content(dataClass(path.substring(0, path.indexOf('/'))), context.reads());
    }

    /** It is in memory only while it is copied. */
    Bytes copy(String path, TrackedObject file, Spool to, CallContext context) {
        return Memory.scoped(() -> to.add(content(path, file, context).content().open()));
    }

    /** Throws unless a data source takes a file at that path. */
    FileContent accept(String path, Bytes bytes) {
        String[] parts = path.split("/", -1);
        if (parts.length != 2 || !ofFiles().contains(parts[0]))
            throw Failure.validation("%s is not a data source of files, a slash and a name. %s"
                    .formatted(Json.quoted(path), Texts.choices(ofFiles())));
        String name = WriteFileFunctions.trimmedName(parts[1]);
        if (WriteFileFunctions.RUNS_IN_A_BROWSER.matcher(name).matches())
            throw Failure.validation(
                    "%s was not kept, as a browser would run it. Use an ending such as .png, .pdf, .csv or .txt."
                            .formatted(name));
        return FileContent.uploaded(name, null, bytes);
    }

    List<NewFile> stage(Map<String, Bytes> written, CallContext context) {
        if (written.size() > FileBudget.MAX_CREATED)
            throw Failure.limit("Code can write at most %d files to data sources.".formatted(FileBudget.MAX_CREATED));
        Map<String, FileContent> files = new TreeMap<>();
        written.forEach((path, bytes) -> files.put(path, WrittenFiles.escaped(accept(path, bytes), format)));
        return files.entrySet().stream()
                .map(file ->
                        NewFile.of(file.getKey().substring(0, file.getKey().indexOf('/')), file.getValue(), context))
                .toList();
    }
}
