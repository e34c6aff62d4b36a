package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.upload.Upload;
import com.vaadin.flow.server.streams.UploadEvent;
import com.vaadin.flow.server.streams.UploadHandler;
import dev.sluice.data.DirectFiles;
import dev.sluice.data.DirectFiles.Namesake;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.Spool;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.BoundedInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes one file or many, with values that they all get. Nothing is stored before Save. */
final class FilesDialog {
    private static final int MAX_FILES = 500;

    /** A file that is on this server's disk until it is saved or removed. */
    private static final class Received {
        final String name;
        final String type;
        final File file;
        /** The stored file that it has been shown to replace. */
        Optional<JsonNode> replaces = Optional.empty();

        Received(String name, String type, File file) {
            this.name = name;
            this.type = type;
            this.file = file;
        }
    }

    private final Supplier<DirectObjects> objects;
    private final Runnable changed;
    private final UI ui = UI.getCurrent();
    private final Upload upload = new Upload((UploadHandler) this::receive);
    private final Map<String, Received> waiting = new LinkedHashMap<>();
    private final Map<String, Div> rows = new HashMap<>();
    private final Div list = div("list received");
    private final ValueFields fields;
    private final ReferenceLabels labels;
    private final Checkbox replace = new Checkbox("Replace stored files of the same name");
    private final Checkbox replaceDiffering = new Checkbox("Also those that have other values");
    private final Modal modal;

    FilesDialog(Supplier<DirectObjects> objects, ReferenceLabels labels, Runnable changed) {
        this.objects = objects;
        this.labels = labels;
        this.changed = changed;
        List<Property> properties = objects.get().properties(objects.get().dataClass(), Grant.Operation.CREATE);
        fields = new ValueFields(properties, Json.object(), Property::required, labels.references());
        fields.getElement().addEventListener("change", _ -> lookUpAll());
        replace.setValue(objects.get().may(Grant.Operation.UPDATE));
        replace.setVisible(replace.getValue());
        replace.addValueChangeListener(_ -> lookUpAll());
        replaceDiffering.setVisible(false);
        replaceDiffering.addValueChangeListener(_ -> lookUpAll());
        Modal.countUploads(upload);
        upload.setClassName("several");
        upload.setMaxFileSize(FileContent.MAX_MB << 20);
        upload.setWidthFull();
        upload.addFileRejectedListener(rejected -> showUnusable(rejected.getFileName(), FileContent.tooLarge()));
        modal = new Modal("Upload files", upload, list, replace, replaceDiffering);
        if (!properties.isEmpty())
            modal.body()
                    .add(
                            caption(
                                    "Each file gets these values. One that is replaced keeps its own where a field is empty."),
                            fields);
        modal.addDetachListener(_ -> List.copyOf(waiting.keySet()).forEach(this::remove));
    }

    void open() {
        modal.withAction("Save", this::saveAll).open();
    }

    /** On the request's thread, without the session's lock. */
    private void receive(UploadEvent event) throws IOException {
        File file = Files.createTempFile("sluice-upload", null).toFile();
        var received = new Received(event.getFileName(), requireNonNullElse(event.getContentType(), ""), file);
        try (InputStream content = event.getInputStream()) {
            if (Spool.isDiskFull()) throw Spool.diskFull();
            FileUtils.copyToFile(
                    BoundedInputStream.builder()
                            .setInputStream(content)
                            .setMaxCount((FileContent.MAX_MB << 20) + 1)
                            .get(),
                    file);
            if (file.length() > FileContent.MAX_MB << 20) throw FileContent.tooLarge();
            var _ = ui.access(() -> add(received));
        } catch (Failure refused) {
            FileUtils.deleteQuietly(file);
            var _ = ui.access(() -> showUnusable(received.name, refused));
        } catch (IOException | RuntimeException e) {
            FileUtils.deleteQuietly(file);
            throw e;
        }
    }

    /** A second file of one name is a corrected copy, and takes the first one's place. */
    private void add(Received received) {
        remove(received.name);
        if (modal.isOpened() && waiting.size() < MAX_FILES) {
            waiting.put(received.name, received);
            modal.changed();
            lookUp(received);
            return;
        }
        FileUtils.deleteQuietly(received.file);
        showUnusable(received.name, Failure.limit("Save at most %d files at a time.".formatted(MAX_FILES)));
    }

    private void remove(String name) {
        Optional.ofNullable(waiting.remove(name)).ifPresent(received -> FileUtils.deleteQuietly(received.file));
        Optional.ofNullable(rows.remove(name)).ifPresent(list::remove);
    }

    private void lookUpAll() {
        replaceDiffering.setEnabled(replace.getValue());
        waiting.values().forEach(this::lookUp);
    }

    private void lookUp(Received received) {
        try {
            List<Namesake> stored = objects.get().files().namesakes(received.name, fields.values());
            String differences = stored.isEmpty() ? "" : differences(stored.getFirst());
            if (!differences.isEmpty()) replaceDiffering.setVisible(replace.isVisible());
            received.replaces = toReplace(stored).map(Namesake::object);
            if (received.replaces.isPresent())
                show(received.name, "warning", "replace", "Will replace the stored file" + differences);
            else if (stored.isEmpty()) show(received.name, "quiet", "file", "Will be added");
            else
                show(received.name, "warning", "file", "Will be added beside a stored file of this name" + differences);
        } catch (Failure refused) {
            showRefusal(received.name, refused);
        }
    }

    /** One with other values, such as another customer, may well be another document. */
    private Optional<Namesake> toReplace(List<Namesake> stored) {
        boolean replaces = replace.getValue()
                && !stored.isEmpty()
                && (stored.getFirst().differing().isEmpty() || replaceDiffering.getValue());
        return replaces ? Optional.of(DirectFiles.only(stored)) : Optional.empty();
    }

    /** Such as ", whose customer is Acme", or nothing. */
    private String differences(Namesake stored) {
        if (stored.differing().isEmpty()) return "";
        labels.load(objects.get().dataClass(), List.of(stored.object()));
        return stored.differing().stream()
                .map(property -> {
                    String value = labels.shown(property, stored.object().path(property.name()));
                    return "%s is %s"
                            .formatted(property.name(), value.isEmpty() ? "not set" : Texts.shorten(value, 40));
                })
                .collect(Collectors.joining(" and ", ", whose ", ""));
    }

    private void saveAll() {
        if (upload.isUploading())
            throw Failure.conflict("Some files are still uploading. Save when they are all in the list.");
        if (waiting.isEmpty()) throw Failure.validation("Choose a file first, and let it finish uploading.");
        int saved = 0;
        for (Received received : List.copyOf(waiting.values())) {
            try (var _ = Memory.scope()) {
                save(received);
                saved++;
            } catch (Failure refused) {
                showRefusal(received.name, refused);
            } catch (MemoryRefusal refused) {
                showRefusal(received.name, refused.failure());
            }
        }
        changed.run();
        if (saved > 0) Components.toast("Saved " + Texts.count(saved, "file"));
        if (!waiting.isEmpty())
            throw Failure.validation("%s not saved. The list says why."
                    .formatted(waiting.size() == 1 ? "1 file was" : waiting.size() + " files were"));
    }

    private void save(Received received) {
        DirectFiles files = objects.get().files();
        ObjectNode values = fields.values();
        Optional<Namesake> replaced = toReplace(files.namesakes(received.name, values));
        Optional<JsonNode> shown = received.replaces;
        received.replaces = replaced.map(Namesake::object);
        if (replaced.isPresent() && !received.replaces.equals(shown))
            throw Failure.conflict(
                    "A file of this name%s has been stored or changed meanwhile. Save again to replace it."
                            .formatted(replaced.get().differing().isEmpty() ? "" : differences(replaced.get()) + ","));
        var content = FileContent.uploaded(
                received.name,
                received.type,
                Bytes.of(received.file.length(), () -> new FileInputStream(received.file)));
        if (replaced.isPresent()) files.replace(replaced.get(), content, values.removeIf(Filter.Test::isEmpty));
        else files.add(content, values);
        waiting.remove(received.name);
        FileUtils.deleteQuietly(received.file);
        show(received.name, "success", "circle-check", received.replaces.isPresent() ? "Replaced" : "Saved");
    }

    /** For a file that was never taken in. An earlier one of its name must not be saved in its stead. */
    private void showUnusable(String name, Failure why) {
        remove(name);
        showRefusal(name, why);
    }

    private void showRefusal(String name, Failure why) {
        show(name, "danger", "circle-x", "Not saved. " + String.join(" ", why.reasons()));
    }

    private void show(String name, String tone, String icon, String status) {
        Div row = rows.computeIfAbsent(name, _ -> div("entry"));
        if (row.getParent().isEmpty()) list.add(row);
        row.removeAll();
        row.add(new Icon(icon, tone), div("words", span("strong", name), span("caption " + tone, status)));
        if (waiting.containsKey(name)) row.add(iconButton("Remove " + name, "x", () -> remove(name)));
    }
}
