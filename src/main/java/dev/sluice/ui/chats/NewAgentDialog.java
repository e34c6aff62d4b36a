package dev.sluice.ui.chats;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.data.value.ValueChangeMode;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.publish.NewAgent;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.model.Model;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.settings.ModelDialog;
import dev.sluice.value.Failure;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.List;

/** Creates a flow with an agent and a chat trigger, and opens a conversation with it. */
@SpringComponent
public record NewAgentDialog(
        CurrentUser currentUser, Catalog catalog, Drafts drafts, Publisher publisher, ModelDialog.Factory modelDialog) {
    private static final String FOR_TABLES =
            "You answer questions about the team's data. Query it, and never guess a number. Show a table or a chart where that helps.";

    public void open() {
        open("", List.of());
    }

    /** For an agent that answers from these classes of a connected database. */
    public void openOn(String database, List<String> classes) {
        List<String> taken = drafts.summaries().values().stream()
                .map(Drafts.FlowSummary::name)
                .toList();
        open(Names.unused("ask_" + Texts.head(database, 56), taken), classes);
    }

    private void open(String suggestedName, List<String> classes) {
        List<Model> models = catalog.snapshot().models().values().stream()
                .sorted(Comparator.comparing(Model::isScripted))
                .toList();
        if (models.isEmpty()) {
            if (!currentUser.get().isAdmin())
                throw Failure.validation("An agent needs a model. Ask an admin to connect one under Settings.");
            modelDialog.open(null, () -> open(suggestedName, classes));
            return;
        }
        TextField name = Components.textField("Name", suggestedName, "Letters, digits and _, such as assistant.");
        Select<Model> model = Components.select("Model", models, models.getFirst(), _ -> {});
        model.setLabel("Model");
        model.setItemLabelGenerator(one -> one.name() + " · " + one.caption());
        model.setWidthFull();
        var instructions = new TextArea("Instructions", "Who the agent is, and the rules it works by");
        instructions.setMinRows(4);
        instructions.setWidthFull();
        instructions.setValueChangeMode(ValueChangeMode.EAGER);
        Div about = div("stack");
        if (!classes.isEmpty()) {
            instructions.setValue(FOR_TABLES);
            about.add(Components.notice(
                    "",
                    "database",
                    "It can read %s with SQL, as far as its caller may. What it reads goes to the model's provider. Columns that are marked personal or sensitive stay hidden."
                            .formatted(Texts.shorten(String.join(", ", classes), 200))));
        }
        about.add(
                caption(
                        currentUser.get().isAdmin()
                                ? "It is a flow. Give it tools, and let others talk to it, in the designer."
                                : "It is a flow that every builder may talk to. Change that, and give it tools, in the designer."));
        new Modal("New agent", name, model, instructions, about)
                .withAction("Create", () -> {
                    String wanted = Names.require(name.getValue().strip());
                    publisher.addAgent(
                            currentUser.get(),
                            new NewAgent(wanted, model.getValue().name(), instructions.getValue(), classes));
                    UI.getCurrent().navigate(ChatsView.class, QueryParameters.of("chat", wanted));
                })
                .open();
    }
}
