package dev.sluice.plugin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One jar in the plugins folder, as admins see it.
 *
 * @param version its manifest's {@code Implementation-Version}
 * @param problem why it did not load. It then adds nothing
 */
public record Plugin(
        String file,
        @Nullable String version,
        List<Addition> adds,
        @Nullable String problem) {

    /**
     * @param type its {@code type} in a flow's JSON
     * @param page the name of its reference page
     */
    public record Addition(ExtensionPoint kind, String type, String label, String help, String icon, String page) {}
}
