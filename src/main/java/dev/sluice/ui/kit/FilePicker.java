package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.upload.Upload;
import com.vaadin.flow.server.streams.UploadHandler;
import com.vaadin.flow.server.streams.UploadMetadata;
import dev.sluice.data.FileContent;
import dev.sluice.value.Failure;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes one file, which is kept on disk until another replaces it or the picker leaves the screen. */
public final class FilePicker extends Div {
    @FunctionalInterface
    public interface Reading<T> {
        T read(UploadMetadata file, InputStream content) throws IOException;
    }

    private record Picked(UploadMetadata about, File file) {}

    private final Div chosen = Components.div("row picked");
    private volatile @Nullable Picked picked;
    private @Nullable Picked shown;
    private Runnable onPicked = () -> {};
    private Runnable onRemoved = () -> {};

    private final Upload upload = new Upload(UploadHandler.toTempFile((about, file) -> keep(new Picked(about, file))));

    public FilePicker(int maxMb) {
        Span refusal = span("trouble danger", "");
        Modal.countUploads(upload);
        upload.setMaxFiles(1);
        upload.setMaxFileSize(maxMb << 20);
        upload.setWidthFull();
        upload.addFileRejectedListener(_ -> refusal.setText("Choose one file, of at most %d MB.".formatted(maxMb)));
        upload.addAllFinishedListener(_ -> {
            Picked file = picked;
            if (file == null || file.equals(shown)) return;
            shown = file;
            refusal.setText("");
            // Vaadin's Upload refuses another file while its list has one.
            upload.clearFileList();
            chosen.removeAll();
            chosen.add(
                    new Icon("check"),
                    span("grow clip", file.about().fileName()),
                    Components.iconButton("Remove the file", "x", () -> {
                        keep(null);
                        chosen.removeAll();
                        onRemoved.run();
                    }));
            Modal.changedAround(this);
            onPicked.run();
        });
        addDetachListener(_ -> keep(null));
        add(upload, chosen, refusal);
    }

    public void onPicked(Runnable listener) {
        onPicked = listener;
    }

    public void onRemoved(Runnable listener) {
        onRemoved = listener;
    }

    public boolean hasFile() {
        return picked != null;
    }

    private synchronized void keep(@Nullable Picked next) {
        Optional.ofNullable(picked).ifPresent(old -> org.apache.commons.io.FileUtils.deleteQuietly(old.file()));
        picked = next;
    }

    public FileContent content() {
        return read((about, bytes) ->
                FileContent.uploaded(about.fileName(), about.contentType(), FileContent.spooled(bytes)));
    }

    public <T> T read(Reading<T> reading) {
        Picked file = picked;
        if (file == null) throw Failure.validation("Choose a file first, and let it finish uploading.");
        try (InputStream content = new FileInputStream(file.file())) {
            return reading.read(file.about(), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
