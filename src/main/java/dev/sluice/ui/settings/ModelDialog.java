package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.model.AvailableModels;
import dev.sluice.model.AvailableModels.AvailableModel;
import dev.sluice.model.Model;
import dev.sluice.model.Models;
import dev.sluice.model.Provider;
import dev.sluice.model.Reply;
import dev.sluice.script.Env;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.FormResources;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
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

/** Connects a model: one form, with presets, the provider's list of models and a test. Its key is stored as a secret that goes only to its host. */
public final class ModelDialog {
    private static final Set<String> MORE =
            Set.of("label", "description", "apiKeySecret", "region", "headers", "contextWindow", "tags", "supports");

    /** Asks the provider, and gives what to show of its answer. */
    @FunctionalInterface
    private interface Question {
        Supplier<String> ask(User caller, Model described, Optional<String> unsavedKey) throws InterruptedException;
    }

    private final Factory services;
    private final @Nullable Model existing;
    private final TextField name = Components.textField("Name", "", "What flows call it.");
    private final Checkbox owned = new Checkbox("Belongs to this installation");
    private final ModelPicker model;
    private final ProviderFields connection;

    private final UnsavedDocument rest;
    private final Form form;
    private final ProviderAnswer outcome = new ProviderAnswer();
    private final Select<ModelPreset> preset = Components.select("Provider", ModelPreset.ALL, null, _ -> {});
    private final Modal modal;

    private ModelDialog(Factory services, @Nullable Model existing) {
        this.services = services;
        this.existing = existing;
        connection = new ProviderFields(existing == null ? null : existing.apiKeySecret());
        rest =
                new UnsavedDocument(
                        existing == null
                                ? Json.object()
                                : ShapeWriter.write(existing).asObject().put("renamedFrom", existing.name()),
                        services.catalog().snapshot().schema(),
                        () -> {}) {
                    @Override
                    public FormResources resources() {
                        return new FormResources() {
                            @Override
                            public List<String> secrets() {
                                return secretNames();
                            }
                        };
                    }
                };
        form = new Form(rest, this::sections);
        model = new ModelPicker(rest, form::rebuild, this::list);
        modal = new Modal(
                existing == null ? "Connect a model" : "Edit " + existing.name(),
                preset,
                connection,
                model,
                outcome,
                name,
                owned,
                form);
        owned.setValue(existing == null || existing.ownedByInstallation());
        owned.setHelperText("No bundle replaces it, and an export only says that a model of this name is needed.");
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

    private Modal editor(Runnable saved) {
        preset.addValueChangeListener(change -> use(change.getValue()));
        preset.setLabel("Provider");
        preset.setItemLabelGenerator(ModelPreset::label);
        preset.setWidthFull();
        if (existing == null) {
            preset.setValue(ModelPreset.ALL.getFirst());
            name.setValue(
                    Names.unused("smart", services.catalog().snapshot().models().keySet()));
        } else {
            load(existing);
        }

        Stream.of(connection, model)
                .forEach(part -> part.getElement().addEventListener("input", _ -> outcome.forget()));
        modal.getFooter().add(button("Test", "plug-zap", this::test), div("grow"));
        return modal.offering(Problem.Code.NEEDS_FORCE, "Save anyway").withAction("Save", () -> {
            save();
            saved.run();
        });
    }

    private void use(ModelPreset chosen) {
        outcome.forget();
        connection.use(chosen);

        rest.put("/supports/pdf", Json.of(chosen.takesPdf()));
        showFields();
    }

    private void showFields() {
        Stream.of(connection, model).forEach(field -> field.setVisible(!isScripted()));
        model.use(preset.getValue());
        form.rebuild();
    }

    private void load(Model known) {
        preset.setValue(ModelPreset.of(known.in(env())));
        rest.put("/supports/pdf", Json.of(known.supports().pdf()));
        connection.load(known, preset.getValue());
        name.setValue(known.name());
        model.setValue(requireNonNullElse(known.model(), ""));
        showFields();
    }

    private Model described() {
        ObjectNode json = rest.document()
                .deepCopy()
                .asObject()
                .put("name", name.getValue().strip())
                .put("ownedByInstallation", owned.getValue())
                .put("provider", preset.getValue().provider().toString());
        json.remove(isScripted() ? List.of("model", "baseUrl", "apiKeySecret", "auth", "headers") : List.of("turns"));
        if (!isScripted())
            json.put("model", model.value())
                    .put("baseUrl", connection.baseUrl())
                    .put("auth", connection.auth().toString());
        // Read first as it is, so that a wrong name is not also blamed on the secret that is named after it.
        Model described = Shapes.read(Model.class, json);
        if (typedKey().isPresent()) return Shapes.read(Model.class, json.put("apiKeySecret", secretName()));
        if (described.apiKeySecret() != null) requireSecretMayGoTo(described);
        return described;
    }

    private void requireSecretMayGoTo(Model described) {
        var to = Authority.of(described.in(env()).url(""));
        Named.find(services.secrets().list(services.caller(), false), requireNonNull(described.apiKeySecret()))
                .filter(secret -> !Secrets.allows(secret.hosts(), to))
                .ifPresent(secret -> {
                    throw Failure.validation("The secret %s goes only to %s. Type the key for %s."
                            .formatted(secret.name(), String.join(", ", secret.hosts()), to.host()));
                });
    }

    private Optional<String> typedKey() {
        return isScripted() ? Optional.empty() : connection.typedKey();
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
        return Names.unused(wanted, secretNames());
    }

    private Env env() {
        return services.catalog().snapshot().env();
    }

    private List<String> secretNames() {
        return Named.names(services.secrets().list(services.caller(), false));
    }

    private void list() {
        ask("Asking the provider for its models…", (caller, described, unsavedKey) -> {
            List<AvailableModel> found = services.available().list(caller, described, unsavedKey);
            return () -> {
                model.offer(found);
                return "The provider has %s.".formatted(Texts.count(found.size(), "model"));
            };
        });
    }

    private void test() {
        ask("Asking the model to say hello…", (caller, described, unsavedKey) -> {
            long started = System.nanoTime();
            Reply reply = services.models().test(caller, described, unsavedKey);
            String took = Formats.duration(Duration.ofNanos(System.nanoTime() - started));
            String window = reply.window() == null ? "" : ", with a window of " + Texts.count(reply.window(), "token");
            return () -> "It answered in %s%s: %s".formatted(took, window, Texts.shorten(reply.text(), 200));
        });
    }

    private void ask(String waiting, Question question) {
        outcome.forget();
        modal.attempt(() -> {
            Model described = described().in(env());
            User caller = services.caller();
            Optional<String> unsavedKey = typedKey();
            outcome.ask(waiting, () -> question.ask(caller, described, unsavedKey));
        });
    }

    private void save() {
        Model described = described();
        var problems = new Problems();
        described.check("", env(), problems);
        problems.throwAs(Failure.VALIDATION);

        services.publisher()
                .saveModel(services.caller(), described, modal.hasAccepted(Problem.Code.NEEDS_FORCE), now -> {
                    if (existing != null) return existing.equals(now.models().get(existing.name()));
                    if (!now.models().containsKey(described.name())) return true;
                    throw Failure.conflict("There is already a model called %s.".formatted(described.name()));
                });
        List<String> hosts = described.isScripted()
                ? List.of()
                : List.of(Authority.of(described.in(env()).url("")).host());
        typedKey()
                .ifPresent(key -> services.secrets()
                        .put(
                                services.caller(),
                                false,
                                requireNonNull(described.apiKeySecret()),
                                new Secrets.Secret(key, hosts, List.of())));
    }

    @SpringComponent
    public record Factory(
            CurrentUser currentUser,
            Catalog catalog,
            Secrets secrets,
            Models models,
            AvailableModels available,
            Publisher publisher)
            implements ScreenServices {
        /** @param existing null for a new one */
        public void open(@Nullable Model existing, Runnable saved) {
            if (existing == null) new ModelDialog(this, null).editor(saved).open();
            else
                Modal.edit(
                        () -> Optional.ofNullable(catalog.snapshot().models().get(existing.name())),
                        was -> new ModelDialog(this, was).editor(saved));
        }
    }
}
