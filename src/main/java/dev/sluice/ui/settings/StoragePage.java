package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import dev.sluice.access.User;
import dev.sluice.monitor.Storage;
import dev.sluice.server.DatabaseDisk;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Texts;
import java.util.List;

/** What takes the database's space. */
final class StoragePage extends Div {
    StoragePage(User admin, Storage storage) {
        setClassName("page");
        Div report = div("stack");
        add(div("row", Components.heading("Storage", "What takes the database's space.")), report);
        BackgroundTask.loadInto(report, "Adding it up", () -> storage.report(admin), StoragePage::draw);
    }

    private static Div draw(Storage.Report report) {
        DatabaseDisk.Space disk = report.disk();
        Div page = div("stack");
        if (report.low())
            page.add(Components.notice(
                    "danger",
                    "triangle-exclamation-point",
                    "The disk has little room left. When it is full, nothing can be saved."));
        page.add(
                span(
                        "strong",
                        "The database takes %s%s"
                                .formatted(
                                        Texts.bytes(report.bytes()),
                                        disk == null
                                                ? ""
                                                : ", and its disk has %s of %s free"
                                                        .formatted(
                                                                Texts.bytes(disk.free()), Texts.bytes(disk.total())))),
                caption((report.keepRunsDays() == 0
                                ? "Runs are kept for good. Set SLUICE_KEEP_RUNS_DAYS to delete old ones."
                                : "Runs are deleted after %s (SLUICE_KEEP_RUNS_DAYS)."
                                        .formatted(Texts.count(report.keepRunsDays(), "day")))
                        + " Each kind includes its indexes, and the room of what was deleted, which is used again. PostgreSQL's write-ahead log comes on top, with up to about 1 GB."
                        + (disk == null ? " Set SLUICE_DATABASE_DISK_GB to be told before the disk is full." : "")));
        addTable(page, "By kind", "Kind", report.kinds());
        addTable(page, "The flows with the largest logs", "Flow", report.flows());
        addTable(page, "The largest classes, with their files", "Class", report.classes());
        return page;
    }

    private static void addTable(Div page, String title, String subject, List<Storage.Use> uses) {
        if (!uses.isEmpty())
            page.add(Components.table(
                    title,
                    List.of(subject, "Size"),
                    uses.stream()
                            .map(use -> List.of(use.name(), Texts.bytes(use.bytes())))
                            .toList()));
    }
}
