package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.Reads;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.team.HandedFile;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code read_file}: gives the model an image, a PDF or text, in the best form that it can take. */
record FileReading(Window window, ChangingTools changing, FileBudget budget, Tool.Session session) {

    /** @param shownAs its true type, if the file itself follows the result */
    private record Opened(JsonNode result, @Nullable String shownAs) {}

    Tool.Offer read() {
        session.shared(Handing.class, Handing::new)
                .add((id, scope, database) -> changing.lookUp(id, scope, database)
                        .map(held -> new HandedFile(window.table().name(), held)));
        String description = "Opens a file in %s: text, a PDF or an image.%s".formatted(window.name(), window.about());
        return window.offer("read_file", description, List.of(changing.id()), (frame, input) -> {
            Held held = frame.read("find", Held.class, (scope, database) -> changing.find(input, scope, database));
            long size = held.object().path("size").longValue();
            budget.bytesOpened.require(size);
            Opened opened = frame.call(
                    "open",
                    Opened.class,
                    Frame.Repeat.SAFE,
                    outside -> open(held, held.content(window.table(), outside.reads())));
            budget.bytesOpened.use(size);
            if (opened.shownAs() != null)
                session.show(
                        held.object().path("name").stringValue(), (database, model) -> shown(held, model, database));
            return opened.result();
        });
    }

    /** The model may be another by now than the one that opened it. */
    private Message shown(Held held, Model model, Reads database) {
        String name = held.object().path("name").stringValue();
        try {
            FileContent file = held.content(window.table(), database);
            FileView view = FileView.of(file, model);
            return view.type() != null
                    ? new Message.Shown(name, view.type(), file.bytes())
                    : new Message.FromUser("The file %s, which a tool opened:\n\n%s"
                            .formatted(
                                    Json.text(name),
                                    requireNonNullElse(view.text(), "an image, which you can't be shown.")));
        } catch (Failure gone) {
            return new Message.FromUser(
                    "The file %s can no longer be shown. %s".formatted(Json.text(name), gone.getMessage()));
        }
    }

    private Opened open(Held held, FileContent file) {
        ObjectNode result = window.show(held);
        FileView view = FileView.of(file, session.model());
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
