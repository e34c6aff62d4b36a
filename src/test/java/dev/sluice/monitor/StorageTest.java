package dev.sluice.monitor;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.DatabaseDisk;
import dev.sluice.testing.App;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StorageTest {
    private static final long GB = 1L << 30;

    private static List<String> warnings() {
        return ADMIN.items("notifications")
                .valueStream()
                .filter(one -> one.path("link").stringValue("").equals("settings?tab=storage")
                        && one.path("text").stringValue().contains("of 77 GB"))
                .map(one -> one.path("title").stringValue())
                .toList();
    }

    @Test
    void adminsAreToldOnceAsTheDiskFillsAndOnceMoreWhenItIsNearlyFull() {
        Storage storage = App.bean(Storage.class);
        storage.warnIfLow(new DatabaseDisk.Space(77 * GB, 8 * GB));
        assertThat(warnings()).isEmpty();
        for (long free : List.of(7L, 6L, 1L, 0L)) storage.warnIfLow(new DatabaseDisk.Space(77 * GB, free * GB));
        assertThat(warnings())
                .containsExactly("The database's disk is nearly full", "The database's disk is filling up");
    }

    @Test
    void theReportNamesWhatTakesTheSpace() {
        String files = App.objectClass("{file: true}");
        ADMIN.upload(files, "a.bin", new byte[30 << 20]).ok();
        JsonNode report = ADMIN.get("settings/storage").ok();
        assertThat(report.path("kinds")
                        .valueStream()
                        .mapToLong(kind -> kind.path("bytes").longValue())
                        .sum())
                .isEqualTo(report.path("bytes").longValue());
        assertThat(report.path("classes")
                        .valueStream()
                        .filter(use -> use.path("name").stringValue().equals(files)))
                .singleElement()
                .satisfies(use -> assertThat(use.path("bytes").longValue()).isBetween(30L << 20, 31L << 20));
        assertThat(report.at("/disk/free").longValue()).isPositive();
    }
}
