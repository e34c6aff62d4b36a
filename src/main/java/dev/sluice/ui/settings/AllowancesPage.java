package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.combobox.MultiSelectComboBox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.catalog.Catalog;
import dev.sluice.policy.Allowance;
import dev.sluice.policy.Allowances;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Which models roles, users and flows may use, and how much. */
record AllowancesPage(CurrentUser currentUser, Allowances allowances, Catalog catalog, Runnable refresh) {
    Div page() {
        return SettingsView.page(
                "Allowances",
                "Models and monthly budgets. A role's holds for each of its users, a user's own outranks it, and a flow's holds for all that it calls.",
                primary("Add an allowance", "plus", () -> editor(null).open()),
                allowances.list(currentUser.get()).stream()
                        .map(one -> div(
                                "entry",
                                Components.tile(
                                        switch (one.of()) {
                                            case ROLE -> "users";
                                            case USER -> "user";
                                            case FLOW -> "workflow";
                                        },
                                        false),
                                Components.titled(
                                        one.name(),
                                        "%s · %s".formatted(Texts.label(one.of().toString()), one.allowance())),
                                iconButton("Edit " + one.name(), "pencil", () -> edit(one)),
                                SettingsView.deleteButton(
                                        "the allowance of " + one.name(),
                                        "It stops holding at once.",
                                        () -> allowances.delete(currentUser.get(), one.of(), one.name()),
                                        refresh))));
    }

    private void edit(Allowances.Listed listed) {
        Modal.edit(
                () -> allowances.list(currentUser.get()).stream()
                        .filter(one -> one.of() == listed.of() && one.name().equals(listed.name()))
                        .findFirst(),
                this::editor);
    }

    private Modal editor(Allowances.@Nullable Listed known) {
        JsonNode was = known == null ? Json.object() : ShapeWriter.write(known.allowance());
        Select<Allowance.Of> of = SettingsView.choice(
                "Of",
                List.of(Allowance.Of.values()),
                known == null ? Allowance.Of.ROLE : known.of(),
                one -> "A " + one);
        TextField name = Components.textField("Name", known == null ? "" : known.name(), "");
        of.setReadOnly(known != null);
        name.setReadOnly(known != null);
        var models = new MultiSelectComboBox<String>(
                "Models",
                Stream.concat(
                                catalog.snapshot().models().values().stream()
                                        .flatMap(
                                                model -> Stream.concat(Stream.of(model.name()), model.tags().stream())),
                                was.path("models").valueStream().map(Json::spliced))
                        .distinct()
                        .toList());
        models.setValue(was.path("models").valueStream().map(Json::spliced).toList());
        models.setHelperText("By name or by tag. With none chosen, any may be used.");
        models.setWidthFull();
        Map<String, TextField> budgets = new LinkedHashMap<>();
        Stream.of("maxCost", "maxTokens")
                .forEach(
                        key -> budgets.put(key, SettingsView.field(Allowance.class, key, Json.spliced(was.path(key)))));
        var lowers = new Checkbox(
                "May lower the approvals of a run that they start",
                was.path("mayLowerApprovals").booleanValue(false));
        lowers.setVisible(of.getValue() != Allowance.Of.FLOW);
        of.addValueChangeListener(change -> lowers.setVisible(change.getValue() != Allowance.Of.FLOW));
        var modal = new Modal(known == null ? "Add an allowance" : "Edit " + known.name(), of, name, models);
        budgets.values().forEach(modal.body()::add);
        modal.body().add(lowers);
        return modal.withAction("Save", () -> {
            if (known == null) requireNew(of.getValue(), name.getValue().strip());
            ObjectNode given = Json.object().put("mayLowerApprovals", lowers.isVisible() && lowers.getValue());
            // An empty list, which allows none, stays so unless models are chosen.
            if (!models.isEmpty() || was.path("models").equals(Json.array()))
                given.set("models", Json.of(models.getValue()));
            budgets.forEach((key, field) -> {
                if (!field.getValue().isBlank()) given.set(key, number(field));
            });
            allowances.put(
                    currentUser.get(), of.getValue(), name.getValue().strip(), Shapes.read(Allowance.class, given));
            refresh.run();
        });
    }

    private void requireNew(Allowance.Of of, String name) {
        // Only a role's name is told apart by its letter case.
        if (allowances.list(currentUser.get()).stream()
                .anyMatch(one -> one.of() == of
                        && (of == Allowance.Of.ROLE
                                ? one.name().equals(name)
                                : one.name().equalsIgnoreCase(name))))
            throw Failure.conflict("The %s %s has an allowance already. Edit that one.".formatted(of, name));
    }

    private static JsonNode number(TextField field) {
        String typed = field.getValue().strip().replaceFirst("^\\$", "");
        if (!typed.matches("\\d{1,16}(\\.\\d{1,10})?"))
            throw Failure.validation(
                    "%s must be a number from 0 up, such as 2500, without separators.".formatted(field.getLabel()));
        return Json.of(new BigDecimal(typed));
    }
}
