package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.variable.Param;
import dev.sluice.run.HttpToolTester;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.form.RecordForm;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** One form that makes an action with an http node, tries it, and gives it to an agent. */
final class HttpToolDialog {
    private final Factory services;
    private final DraftEditor editor;
    private final Div trial = div("stack");
    private final Div outcome = div("stack");
    private List<Param> asked = List.of();
    private Supplier<JsonNode> values = Json::object;

    private HttpToolDialog(Factory services, DraftEditor editor) {
        this.services = services;
        this.editor = editor;
    }

    void open(String agent) {
        var form = services.forms().create(HttpTool.class, Json.object(), _ -> true, outcome::removeAll);
        Modal modal = new Modal("Add an HTTP tool", form, trial, outcome).wide();
        modal.getFooter()
                .add(button("Test", "plug-zap", () -> modal.attempt(() -> form.read(this::test))), div("grow"));
        modal.withAction(
                        "Add the tool",
                        () -> form.read(tool -> {
                            paramsOf(tool);
                            editor.rewrite(document -> tool.addTo(document, agent));
                            return tool;
                        }))
                .open();
    }

    /** Throws what is wrong with the tool. */
    private List<Param> paramsOf(HttpTool tool) {
        return services.versions()
                .toTry(services.caller(), editor.stored().name(), tool.action())
                .flow()
                .actions()
                .getFirst()
                .params();
    }

    /** Sends the request, unless it has params that no value has been asked for yet. */
    private HttpTool test(HttpTool tool) {
        List<Param> params = paramsOf(tool);
        boolean isAsked = params.equals(asked);
        if (!isAsked) ask(params);
        if (isAsked || params.isEmpty()) send(tool);
        outcome.scrollIntoView();
        return tool;
    }

    private void ask(List<Param> params) {
        var fields = new ValueFields(
                params,
                Json.object(),
                Param::isNeeded,
                services.labels().create().references());
        asked = params;
        values = fields::values;
        trial.removeAll();
        if (!params.isEmpty())
            trial.add(new H3("Test"), caption("Give values and press Test again. The request is really sent."), fields);
    }

    private void send(HttpTool tool) {
        User caller = services.caller();
        String flow = editor.stored().name();
        JsonNode given = values.get();
        BackgroundTask.loadInto(
                outcome, "Sending", () -> services.httpToolTester().run(caller, flow, tool, given), run -> {
                    Failure.Info error = run.error();
                    if (error == null) return Components.value("The model would get", "", Json.of(run.result()));
                    Div failure = div(
                            "stack",
                            Components.notice(
                                    "danger", "circle-x", ErrorText.plain(Texts.shorten(error.message(), 1_000))));
                    if (error.details() != null) failure.add(Components.value("The answer", "", error.details()));
                    return failure;
                });
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            FlowVersions versions,
            HttpToolTester httpToolTester,
            RecordForm.Factory forms,
            ReferenceLabels.Factory labels)
            implements ScreenServices {
        HttpToolDialog create(DraftEditor editor) {
            return new HttpToolDialog(this, editor);
        }
    }
}
