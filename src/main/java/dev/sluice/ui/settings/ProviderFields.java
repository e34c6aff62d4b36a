package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.model.Model;
import dev.sluice.model.ModelAuth;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of the model dialog that says where the provider is and how to sign in. */
final class ProviderFields extends Div {
    private static final long serialVersionUID = 1L;

    private final Div blanks = div("stack");
    private final TextField baseUrl =
            Components.textField("Base URL", "", "With the version segment, such as /v1. It can be {{ $env.NAME }}.");
    private final TextField keyId = Components.textField("Access key ID", "", "");
    private final PasswordField key = Components.passwordField("API key", "");
    private final Select<ModelAuth> authChoice =
            Components.select("Sign in with", List.of(ModelAuth.values()), ModelAuth.API_KEY, _ -> showKey());
    private final @Nullable String keptSecret;
    private boolean mayBeLocal;

    /** @param keptSecret the name of the secret that stays if no key is typed */
    ProviderFields(@Nullable String keptSecret) {
        this.keptSecret = keptSecret;
        addClassName("stack");
        authChoice.setLabel("Sign in with");
        authChoice.setWidthFull();
        authChoice.setItemLabelGenerator(ProviderFields::label);
        add(blanks, baseUrl, authChoice, keyId, key);
    }

    private static String label(ModelAuth auth) {
        return switch (auth) {
            case API_KEY -> "API key";
            case AZURE_KEY -> "Azure API key";
            case AWS_ACCESS_KEY -> "AWS access key";
            case GOOGLE_SERVICE_ACCOUNT -> "Google service account";
        };
    }

    /** A key that was typed for one provider is never sent to the next. */
    void use(ModelPreset preset) {
        Map<String, String> filled = new HashMap<>();
        baseUrl.setValue(preset.url(filled));
        mayBeLocal = !preset.url().startsWith("https");
        key.clear();
        keyId.clear();
        blanks.removeAll();
        blanks.setVisible(!preset.blanks().isEmpty());
        for (String blank : preset.blanks()) {
            TextField field = Components.textField(blank, "", "");
            field.setPlaceholder(ModelPreset.example(blank));
            field.addValueChangeListener(change -> {
                filled.put(blank, change.getValue().strip());
                baseUrl.setValue(preset.url(filled));
            });
            blanks.add(field);
        }
        offer(preset.auths(), preset.auths().getFirst());
    }

    void load(Model model, ModelPreset preset) {
        blanks.setVisible(false);
        baseUrl.setValue(
                model.isScripted()
                        ? ""
                        : requireNonNullElse(model.baseUrl(), model.provider().baseUrl()));
        offer(
                Stream.concat(preset.auths().stream(), Stream.of(model.auth()))
                        .distinct()
                        .toList(),
                model.auth());
    }

    private void offer(List<ModelAuth> auths, ModelAuth chosen) {
        authChoice.setItems(auths);
        authChoice.setValue(chosen);
        authChoice.setVisible(auths.size() > 1);
        showKey();
    }

    private void showKey() {
        keyId.setVisible(auth() == ModelAuth.AWS_ACCESS_KEY);
        key.setLabel(
                switch (auth()) {
                    case API_KEY, AZURE_KEY -> "API key";
                    case AWS_ACCESS_KEY -> "Secret access key";
                    case GOOGLE_SERVICE_ACCOUNT -> "Service account key";
                });
        String advice = auth() == ModelAuth.GOOGLE_SERVICE_ACCOUNT ? "Paste the whole JSON file. " : "";
        key.setHelperText(advice
                + (keptSecret == null
                        ? "Stored as an encrypted secret." + (mayBeLocal ? " A local server may need none." : "")
                        : "Leave it empty to keep the secret %s.".formatted(keptSecret)));
    }

    ModelAuth auth() {
        return requireNonNullElse(authChoice.getValue(), ModelAuth.API_KEY);
    }

    /** Throws if there is none, as the request and its key would otherwise go to the protocol's own vendor. */
    String baseUrl() {
        String url = baseUrl.getValue().strip();
        if (!url.isEmpty()) return url;
        throw Failure.validation(
                blanks.isVisible()
                        ? "Fill in the fields that make up the base URL."
                        : "Give the base URL of the server.");
    }

    Optional<String> typedKey() {
        String typed = key.getValue().strip();
        if (!keyId.isVisible()) return Optional.of(typed).filter(_ -> !typed.isEmpty());
        if (typed.isEmpty() != keyId.getValue().isBlank())
            throw Failure.validation("An AWS access key needs both its ID and its secret.");
        return Optional.of(keyId.getValue().strip() + ":" + typed).filter(_ -> !typed.isEmpty());
    }
}
