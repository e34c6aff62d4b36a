package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.access.User;
import dev.sluice.catalog.Exports;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Says what an export has and lacks, and gives it as a file. */
final class ExportDialog {
    private static final String NO_SECRETS = "It has no secrets, and no objects but what its tests have recorded.";

    private ExportDialog() {}

    static Modal ofDraft(String flow, JsonNode bundle) {
        return new Modal(
                        "Export " + flow,
                        new Paragraph("The draft, with the models, classes and flows that it uses. " + NO_SECRETS),
                        BundleEntries.list(
                                BundleEntries.of(bundle),
                                entry -> div(
                                        "entry",
                                        BundleEntries.icon(entry.kind().toString()),
                                        span("wrap grow", entry.name()))),
                        download(flow, () -> bundle))
                .closable();
    }

    /** @param project null for all that the caller may open */
    static Modal of(Exports exports, User caller, @Nullable String project) {
        var modal = new Modal(project == null ? "Export" : "Export the project " + project).closable();
        offer(modal.body(), exports, caller, project, project == null);
        return modal;
    }

    private static void offer(Div body, Exports exports, User caller, @Nullable String project, boolean asDrafts) {
        body.removeAll();
        body.add(
                new Paragraph((project == null
                                ? "The flows, classes and models that you may open"
                                : "Its flows, with the classes and models that they use")
                        + ", as one file. " + NO_SECRETS),
                Components.segments(
                        "Which version of each flow",
                        List.of(true, false),
                        asDrafts,
                        drafts -> drafts ? "Drafts" : "Live versions",
                        drafts -> offer(body, exports, caller, project, drafts)),
                caption(
                        asDrafts
                                ? "Every flow as it is in the designer, with the changes that are not published."
                                : "Each flow as it was last published."));
        List<String> lacking = asDrafts ? List.of() : exports.unpublished(caller, project);
        if (!lacking.isEmpty())
            body.add(Components.notice(
                    "warning",
                    "triangle-exclamation-point",
                    "This leaves out %s: %s"
                            .formatted(
                                    Texts.count(lacking.size(), "unpublished flow"),
                                    Texts.shorten(String.join(", ", lacking) + ".", 500))));
        body.add(download(requireNonNullElse(project, "sluice"), () -> exports.of(caller, project, asDrafts)));
    }

    private static Div download(String name, Supplier<JsonNode> bundle) {
        return div(
                "row",
                Components.download(
                        "Download",
                        name + ".json",
                        out -> out.write((Json.pretty(bundle.get()) + "\n").getBytes(UTF_8))));
    }
}
