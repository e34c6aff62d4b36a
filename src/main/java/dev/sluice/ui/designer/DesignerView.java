package dev.sluice.ui.designer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.BeforeLeaveEvent;
import com.vaadin.flow.router.BeforeLeaveObserver;
import com.vaadin.flow.router.HasDynamicTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.flow.Node;
import dev.sluice.script.Scripts;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Shapes;
import jakarta.annotation.security.PermitAll;
import java.util.Map;
import java.util.function.BooleanSupplier;

@Route("flows/:flow")
@PermitAll
public class DesignerView extends Div implements BeforeEnterObserver, BeforeLeaveObserver, HasDynamicTitle {
    private final Scripts scripts;
    private final DraftEditor.Factory editors;
    private final Designer.Factory designers;
    private final VersionHistory.Factory versionHistory;
    private String name = "";
    private BooleanSupplier hasUnsavedEdits = () -> false;

    public DesignerView(
            Scripts scripts,
            DraftEditor.Factory editors,
            Designer.Factory designers,
            VersionHistory.Factory versionHistory) {
        this.scripts = scripts;
        this.editors = editors;
        this.designers = designers;
        this.versionHistory = versionHistory;
        setClassName("screen");
    }

    static void open(String flow) {
        UI.getCurrent().navigate(DesignerView.class, new RouteParameters("flow", flow));
    }

    /** Opens with that node selected, or with the action if it no longer has the node. */
    public static RouterLink link(String label, String flow, String action, String node) {
        return link(label, flow, action, node, Map.of());
    }

    /** @param step the {@code run} and the {@code path} whose data is shown */
    public static RouterLink link(String label, String flow, String action, String node, Map<String, String> step) {
        var link = new RouterLink(label, DesignerView.class, new RouteParameters("flow", flow));
        link.setQueryParameters(
                QueryParameters.simple(step).merging("action", action).merging("node", node));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        name = org.springframework.web.util.UriUtils.decode(
                event.getRouteParameters().get("flow").orElseThrow(), UTF_8);
        var editor = editors.create(name);
        editor.selectQuietly(Named.find(editor.checked().flow().actions(), Components.queryParameter(event, "action"))
                .map(action -> Shapes.all(Node.class, action)
                        .filter(node -> node.id().equals(Components.queryParameter(event, "node")))
                        .findFirst()
                        .<Object>map(node -> node)
                        .orElse(action))
                .map(editor.checked()::placeOf)
                .orElse(
                        Components.queryParameter(event, "at").isEmpty()
                                ? editor.actionPlace()
                                : Components.queryParameter(event, "at")));
        hasUnsavedEdits = () -> editor.notSaved().isPresent();
        if (editor.isEditable()) scripts.warmUp();
        removeAll();
        Designer designer = designers.create(editor);
        ValueType.id(Components.queryParameter(event, "run"))
                .ifPresent(run -> designer.showRun(run, Components.queryParameter(event, "path")));
        add(designer);
        if (Components.queryParameter(event, "show").equals("versions")) versionHistory.open(editor);
    }

    @Override
    public void beforeLeave(BeforeLeaveEvent event) {
        if (!hasUnsavedEdits.getAsBoolean()) return;
        BeforeLeaveEvent.ContinueNavigationAction leaving = event.postpone();
        Modal modal = new Modal("Leave without saving?", new Paragraph("This tab has edits that could not be saved."));
        modal.addOpenedChangeListener(change -> {
            if (!change.isOpened() && hasUnsavedEdits.getAsBoolean()) leaving.cancel();
        });
        modal.withAction("Leave", () -> {
                    hasUnsavedEdits = () -> false;
                    leaving.proceed();
                })
                .open();
    }

    @Override
    public String getPageTitle() {
        return name + " · Sluice";
    }
}
