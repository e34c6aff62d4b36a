package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.model.Model;
import dev.sluice.model.Models;
import dev.sluice.model.Provider;
import dev.sluice.model.Reply;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Connects a model: one form, with presets and a test. Its key is stored as a secret that goes only to its host. */
public final class ModelDialog {
    private record Preset(String label, Provider provider, String baseUrl, String example) {}

    private static final List<Preset> PRESETS = List.of(
            new Preset("OpenAI", Provider.OPENAI_RESPONSES, Provider.OPENAI_RESPONSES.baseUrl(), "gpt-4.1"),
            new Preset("Anthropic", Provider.ANTHROPIC, Provider.ANTHROPIC.baseUrl(), "claude-sonnet-4-5"),
            new Preset("Gemini", Provider.GEMINI, Provider.GEMINI.baseUrl(), "gemini-2.5-flash"),
            new Preset("Ollama", Provider.OPENAI_CHAT, "http://localhost:11434/v1", "qwen3"),
            new Preset("Another compatible server", Provider.OPENAI_CHAT, "", ""),
            new Preset("A script, for examples and tests", Provider.SCRIPTED, "", ""));
    private static final Set<String> MORE =
            Set.of("label", "description", "apiKeySecret", "contextWindow", "tags", "supports");

    private final Factory services;
    private final @Nullable Model existing;
    private final TextField name = Components.textField("Name", "", "What flows call it.");
    private final TextField model = Components.textField("Model", "", "The provider's own name for it.");
    private final TextField baseUrl = Components.textField("Base URL", "", "With the version segment, such as /v1.");
    private final PasswordField key =
            Components.passwordField("API key", "Stored as an encrypted secret. A local server may need none.");
    private final Checkbox force = new Checkbox("Save anyway");
    private final UnsavedDocument rest;
    private final Form form;
    private final Div outcome = div("stack");
    private final Select<Preset> preset = Components.select("Provider", PRESETS, PRESETS.getFirst(), this::use);

    private ModelDialog(Factory services, @Nullable Model existing) {
        this.services = services;
        this.existing = existing;
        rest = new UnsavedDocument(
                existing == null
                        ? Json.object()
                        : ShapeWriter.write(existing).asObject().put("renamedFrom", existing.name()),
                services.catalog().snapshot().schema(),
                () -> {});
        form = new Form(rest, this::sections);
    }

    private List<Component> sections(Form made) {
        Function<Set<String>, List<Setting>> settings = keys -> Shapes.settings(Model.class).stream()
                .filter(setting -> keys.contains(setting.key()))
                .toList();
        return isScripted()
                ? List.of(made.section("Script", settings.apply(Set.of("turns")), "", false))
                : List.of(
                        made.section("Price of a million tokens", settings.apply(Set.of("price")), "", true),
                        made.section("More settings", settings.apply(MORE), "", true));
    }

    private boolean isScripted() {
        return preset.getValue().provider() == Provider.SCRIPTED;
    }

    private void show(Runnable saved) {
        preset.setLabel("Provider");
        preset.setItemLabelGenerator(Preset::label);
        preset.setWidthFull();
        if (existing == null) {
            use(PRESETS.getFirst());
            name.setValue(
                    Names.unused("smart", services.catalog().snapshot().models().keySet()));
        } else {
            load(existing);
        }
        var modal = new Modal(
                existing == null ? "Connect a model" : "Edit " + existing.name(),
                preset,
                model,
                key,
                baseUrl,
                name,
                form,
                outcome,
                force);
        force.setVisible(false);
        modal.getFooter().add(button("Test", "plug-zap", () -> modal.attempt(this::test)), div("grow"));
        modal.withAction("Save", () -> {
                    save();
                    saved.run();
                })
                .open();
    }

    private void use(Preset chosen) {
        if (!chosen.baseUrl().isEmpty()
                || PRESETS.stream().anyMatch(other -> other.baseUrl().equals(baseUrl.getValue())))
            baseUrl.setValue(chosen.baseUrl());
        // Few compatible servers take a PDF.
        rest.put("/supports/pdf", Json.of(chosen.provider() != Provider.OPENAI_CHAT));
        model.setPlaceholder(chosen.example().isEmpty() ? "" : "such as " + chosen.example());
        showFields();
    }

    private void showFields() {
        Stream.of(model, key, baseUrl).forEach(field -> field.setVisible(!isScripted()));
        form.rebuild();
    }

    private void load(Model known) {
        String url = known.isScripted() ? "" : known.url("").toString();
        List<Preset> sameProvider = PRESETS.stream()
                .filter(one -> one.provider() == known.provider())
                .toList();
        preset.setValue(sameProvider.stream()
                .filter(one -> one.baseUrl().equals(url))
                .findFirst()
                .orElse(sameProvider.getLast()));

        name.setValue(known.name());
        model.setValue(requireNonNullElse(known.model(), ""));
        baseUrl.setValue(url);
        showFields();
        if (known.apiKeySecret() != null)
            key.setHelperText("Leave it empty to keep the secret %s.".formatted(known.apiKeySecret()));
    }

    private Model described() {
        ObjectNode json = rest.document()
                .deepCopy()
                .asObject()
                .put("name", name.getValue().strip())
                .put("provider", preset.getValue().provider().toString())
                .put("model", model.getValue().strip())
                .put("baseUrl", baseUrl.getValue().strip());
        json.remove(isScripted() ? List.of("model", "baseUrl", "apiKeySecret") : List.of("turns"));
        if (!typedKey().isEmpty()) json.put("apiKeySecret", secretName());
        Model described = Shapes.read(Model.class, json);
        var problems = new Problems();
        described.check("", problems);
        problems.throwAs(Failure.VALIDATION);
        return described;
    }

    private String typedKey() {
        return isScripted() ? "" : key.getValue().strip();
    }

    /** The model's present secret, or a new name if another model shares that secret and would be changed too. */
    private String secretName() {
        String own = existing == null ? null : existing.apiKeySecret();
        if (own != null
                && services.catalog().snapshot().models().values().stream()
                                .filter(other -> own.equals(other.apiKeySecret()))
                                .count()
                        == 1) return own;
        String wanted = Texts.head(name.getValue().strip().toUpperCase(Locale.ROOT), 50) + "_API_KEY";
        return Names.unused(
                wanted,
                services.secrets().list(services.caller(), false).stream()
                        .map(Secrets.Listed::name)
                        .toList());
    }

    private void test() {
        outcome.removeAll();
        Model described = described();
        User caller = services.caller();
        Optional<String> unsaved = Optional.of(typedKey()).filter(typed -> !typed.isEmpty());
        outcome.add(Components.notice("", "loader-circle", "Asking the model to say hello…"));
        BackgroundTask.start(outcome, background -> {
            long started = System.nanoTime();
            Supplier<Component> said;
            try {
                Reply reply = services.models().test(caller, described, unsaved);
                String took = Formats.duration(Duration.ofNanos(System.nanoTime() - started));
                said = () -> Components.notice(
                        "success",
                        "circle-check",
                        "It answered in %s: %s".formatted(took, Texts.shorten(reply.text(), 200)));
            } catch (Failure failure) {
                said = () -> Components.notice("danger", "circle-x", failure.getMessage());
            }
            Supplier<Component> shown = said;
            background.show(() -> {
                outcome.removeAll();
                outcome.add(shown.get());
            });
        });
    }

    private void save() {
        Model described = described();
        if (existing == null && services.catalog().snapshot().models().containsKey(described.name()))
            throw Failure.conflict("There is already a model called %s.".formatted(described.name()));
        try {
            services.publisher()
                    .apply(
                            services.caller(),
                            Bundle.of("models", ShapeWriter.write(described)),
                            Publisher.Options.publishing(false, force.getValue()));
        } catch (Failure refused) {
            force.setVisible(force.getValue() || refused.has(Problem.Code.NEEDS_FORCE));
            throw refused;
        }
        if (typedKey().isEmpty()) return;
        services.secrets()
                .put(
                        services.caller(),
                        false,
                        requireNonNull(described.apiKeySecret()),
                        new Secrets.Secret(typedKey(), List.of(described.url("").getHost()), List.of()));
    }

    @SpringComponent
    public record Factory(CurrentUser currentUser, Catalog catalog, Secrets secrets, Models models, Publisher publisher)
            implements ScreenServices {
        /** @param existing null for a new one */
        public void open(@Nullable Model existing, Runnable saved) {
            new ModelDialog(this, existing).show(saved);
        }
    }
}
