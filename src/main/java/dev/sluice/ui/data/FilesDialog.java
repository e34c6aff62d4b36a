package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.upload.Upload;
import com.vaadin.flow.server.streams.UploadHandler;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.MemoryRefusal;
import java.io.InputStream;
import java.util.function.Consumer;

/** Saves each file that is dropped on it, with its class's defaults. */
final class FilesDialog {
    private static final int MAX_FILES = 500;

    private FilesDialog() {}

    static void open(DirectObjects objects, Runnable saved) {
        objects.requireMayCreate();
        UI ui = UI.getCurrent();
        Div refusals = div("stack");
        Consumer<String> refuse = why -> refusals.add(Components.notice("danger", "circle-x", why));
        UploadHandler saving = event -> {
            try (InputStream content = event.getInputStream()) {
                Bytes bytes = FileContent.spooled(content);
                objects.upload(FileContent.uploaded(event.getFileName(), event.getContentType(), bytes), Json.object());
            } catch (Failure | MemoryRefusal refused) {
                var _ = ui.access(() ->
                        refuse.accept("%s was not saved. %s".formatted(event.getFileName(), refused.getMessage())));
            }
        };
        var upload = new Upload(saving);
        upload.setMaxFiles(MAX_FILES);
        upload.setMaxFileSize(FileContent.MAX_MB << 20);
        upload.setWidthFull();
        upload.addFileRejectedListener(
                rejected -> refuse.accept("%s was not saved. Choose up to %d files, of at most %d MB each."
                        .formatted(rejected.getFileName(), MAX_FILES, FileContent.MAX_MB)));
        upload.addAllFinishedListener(_ -> saved.run());
        new Modal("Upload files", caption("Each is saved as it arrives."), refusals, upload)
                .closable()
                .open();
    }
}
