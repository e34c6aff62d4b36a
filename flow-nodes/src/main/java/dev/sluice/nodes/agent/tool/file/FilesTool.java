package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.nodes.agent.tool.data.DataExposure;
import dev.sluice.nodes.agent.tool.data.DataSourceView;
import dev.sluice.nodes.agent.tool.data.ReadFunctions;
import dev.sluice.nodes.agent.tool.data.ToolOnDataSource;
import dev.sluice.nodes.agent.tool.data.WriteFunctions;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "files",
        icon = "files",
        help =
                "Lets the agent list and read the files in a data source, write text files and hand files to the person in its chat, as far as you allow.")
public record FilesTool(
        @OfFiles DataSourceRef dataSource,

        @Help("At least one. Nothing lasts unless the agent or a later node persists it.")
        List<Operation> operations,

        @Help(
                "What the agent can read and write besides a file's id, name, mimeType and size. Left out, it is filled in with those that are not marked gdpr.")
        @Nullable
        SelectedProperties properties,

        @Help("The agent reaches only files that match.") Conditions filter,

        @Help("Forced onto every file that the agent creates.")
        PropertyValues values,

        @Help(OnConflict.HELP) @Default("fail") OnConflict onConflict)
        implements ToolOnDataSource {
    enum Operation {
        LIST,
        READ,
        CREATE,
        REPLACE,
        UPDATE,
        REMOVE,
        PERSIST,
        SEND;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public List<Operation> enabled() {
        return operations.stream().distinct().sorted().toList();
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        DataSourceView view = view(frame, session, ObjectClass.FILE_FACTS);
        FileBudget budget = session.shared(FileBudget.class, FileBudget::new);
        WriteFunctions writes =
                writeFunctions(view, operations.contains(Operation.LIST) ? "list_files" : "", "persist_files", session);
        var fileWrites = new WriteFileFunctions(view, writes, budget);
        return enabled().stream()
                .map(operation -> new DataExposure(view)
                        .on(
                                switch (operation) {
                                    case LIST -> new ReadFunctions(view, List.of()).listFiles();
                                    case READ ->
                                        new ReadFileFunction(view, writes, budget, session).read(frame.format());
                                    case CREATE -> fileWrites.create();
                                    case REPLACE -> fileWrites.replace();
                                    case UPDATE -> writes.update("update_file", frame.format() != RunFormat.V1);
                                    case REMOVE -> writes.remove("remove_file");
                                    case PERSIST -> fileWrites.persist();
                                    case SEND -> new SendFileFunction(view, writes).send();
                                },
                                operation,
                                frame.context()))
                .toList();
    }

    @Override
    public void check(Check check) {
        if (operations.isEmpty()) check.problem(this, "operations", "Choose at least one operation.");
        checkView(check, operations.contains(Operation.CREATE));
    }

    @Override
    public Optional<Tool> readOnly() {
        List<Operation> reading = operations.stream()
                .filter(Set.of(Operation.LIST, Operation.READ)::contains)
                .toList();
        return Optional.of(new FilesTool(dataSource, reading, properties, filter, values, onConflict));
    }

    @Override
    public Card card(FlowContext context) {
        return card(context, "Files");
    }
}
