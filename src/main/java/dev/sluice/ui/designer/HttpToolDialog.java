package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import dev.sluice.access.User;
import dev.sluice.catalog.web.HttpTool;
import dev.sluice.flow.local.Param;
import dev.sluice.ui.data.Labels;
import dev.sluice.ui.form.RecordForm;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Background;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** One form that makes an action with an http node, tries it, and gives it to an agent. */
final class HttpToolDialog {
    private HttpToolDialog() {}

    static void open(Backend backend, Editor editor, String agent) {
        Div trial = div("stack");
        var form = new RecordForm<>(backend, HttpTool.class, Json.object(), _ -> true, trial::removeAll);
        Modal modal = new Modal("Add an HTTP tool", form, trial).wide();
        modal.getFooter()
                .add(
                        button(
                                "Test",
                                "plug-zap",
                                () -> modal.attempt(() -> form.read(
                                        tool -> test(backend, editor.stored().name(), tool, trial, modal)))),
                        div("grow"));
        modal.offering(
                        "Add the tool",
                        () -> form.read(tool -> {
                            backend.drafts()
                                    .toTry(backend.caller(), editor.stored().name(), tool.action());
                            editor.edit(document -> tool.addTo(document, agent));
                            return tool;
                        }))
                .open();
    }

    private static Div test(Backend backend, String flow, HttpTool tool, Div trial, Modal modal) {
        User caller = backend.caller();
        List<Param> params = backend.drafts()
                .toTry(caller, flow, tool.action())
                .flow()
                .actions()
                .getFirst()
                .params();
        var fields = new ValueFields(params, Json.object(), Param::isNeeded, new Labels(backend).references());
        Div outcome = div("stack");
        Runnable send = () -> {
            JsonNode given = fields.values();
            Background.into(
                    outcome,
                    "Sending",
                    () -> backend.httpTrials().run(caller, flow, tool, given),
                    run -> run.error() != null
                            ? Kit.notice(
                                    "danger",
                                    "circle-x",
                                    Texts.shorten(run.error().message(), 1_000))
                            : Kit.value("The model would get", "", Json.of(run.result())));
        };
        trial.removeAll();
        trial.add(
                new H3("Test"),
                fields,
                div(
                        "row",
                        button("Send the request", "send", () -> modal.attempt(send)),
                        caption("It is really sent.")),
                outcome);
        trial.scrollIntoView();
        return trial;
    }
}
