package dev.sluice.nodes.agent.tool.file;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.Reads;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.nodes.agent.tool.data.DataSourceView;
import dev.sluice.nodes.agent.tool.data.WriteFunctions;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code read_file}: gives the model an image, a PDF or text, in the best form that it can take. */
record ReadFileFunction(DataSourceView view, WriteFunctions changing, FileBudget budget, ToolSession session) {

    /** @param shownAs its true type, if the file itself follows the result */
    private record Opened(JsonNode result, @Nullable String shownAs) {}

    ToolFunction read() {
        session.shared(ShareableFiles.class, ShareableFiles::new)
                .add((id, scope, database) -> changing.lookUp(id, scope, database)
                        .map(tracked -> new TaskFile(view.dataClass().name(), tracked)));
        String description = "Opens a file in %s: text, a PDF or an image.%s".formatted(view.name(), view.about());
        return view.offer("read_file", description, List.of(changing.id()), (frame, input) -> {
            TrackedObject tracked =
                    frame.read("find", TrackedObject.class, (scope, database) -> changing.find(input, scope, database));
            long size = tracked.object().path("size").longValue();
            budget.bytesOpened.require(size);
            Opened opened = frame.call(
                    "open", Opened.class, outside -> open(tracked, tracked.content(view.dataClass(), outside.reads())));
            budget.bytesOpened.use(size);
            if (opened.shownAs() != null)
                session.show(
                        tracked.object().path("name").stringValue(),
                        (database, model) -> shown(tracked, model, database));
            return opened.result();
        });
    }

    /** The model may be another by now than the one that opened it. */
    private Message shown(TrackedObject tracked, Model model, Reads database) {
        String name = tracked.object().path("name").stringValue();
        try {
            FileContent file = tracked.content(view.dataClass(), database);
            FileForModel view = FileForModel.of(file, model);
            return view.type() != null
                    ? new Message.ShownFile(name, view.type(), file.bytes())
                    : new Message.FromUser("The file %s, which a tool opened:\n\n%s"
                            .formatted(
                                    Json.text(name),
                                    requireNonNullElse(view.text(), "an image, which you can't be shown.")));
        } catch (Failure gone) {
            return new Message.FromUser(
                    "The file %s can no longer be shown. %s".formatted(Json.text(name), gone.getMessage()));
        }
    }

    private Opened open(TrackedObject tracked, FileContent file) {
        ObjectNode result = view.show(tracked);
        FileForModel view = FileForModel.of(file, session.model());
        if (view.text() != null) return new Opened(with(result, "text", view.text()), null);
        return new Opened(
                with(
                        result,
                        "note",
                        view.type() != null
                                ? "The file follows the results."
                                : "This is an image, which you can't be shown."),
                view.type());
    }

    /** The class may have a property of that name. */
    private static JsonNode with(ObjectNode result, String key, String value) {
        return result.put(result.has(key) ? "$" + key : key, value);
    }
}
