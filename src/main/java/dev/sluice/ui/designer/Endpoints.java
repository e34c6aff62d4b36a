package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.ApiKeys;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.SecretRef;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.trigger.HttpTrigger;
import dev.sluice.flow.trigger.McpTrigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Param;
import dev.sluice.server.Settings;
import dev.sluice.trigger.Automation;
import dev.sluice.trigger.Automations;
import dev.sluice.ui.automations.AutomationsView;
import dev.sluice.ui.explorer.ApiView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.JSON;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How to call what is published: a line to copy for each way in. */
@SpringComponent
record Endpoints(
        CurrentUser currentUser,
        Catalog catalog,
        ApiKeys keys,
        Automations automations,
        BrowserTokens tokens,
        Settings settings,
        ChannelDialog channels) {
    void show(String flow) {
        CatalogSnapshot.FlowVersion live = catalog.snapshot().flows().get(flow);
        if (live == null) throw Failure.validation("%s has no endpoints until it is published.".formatted(flow));
        Modal modal = new Modal("Version %d of %s is live".formatted(live.number(), flow))
                .wide()
                .closable();
        if (Shapes.all(ChatTrigger.class, live.flow()).findAny().isPresent()) modal.setWidth("960px");
        // The browser knows the address that it reached us by, whatever proxy is in between.
        UI.getCurrent().getPage().executeJs("return location.origin").then(String.class, origin -> {
            Div lines = div("stack");
            Consumer<String> showWith = key -> {
                lines.removeAll();
                live.flow().actions().stream()
                        .filter(action -> !action.isPrivate())
                        .forEach(action -> lines.add(lines(origin, flow, action, key)));
            };
            showWith.accept("$SLUICE_KEY");
            Div keyStep = div("row", span("caption grow", "A call runs as the user whose API key it has."));
            keyStep.add(button("Create a key for me", "key-round", () -> {
                showWith.accept(keys.issue(
                                currentUser.get(),
                                currentUser.get().name(),
                                new ApiKeys.NewKey("For " + flow, null),
                                Optional.empty())
                        .key());
                keyStep.removeAll();
                keyStep.add(
                        Components.notice(
                                "accent",
                                "key-round",
                                "Your new key is in the line above, and won't be shown again. You can revoke it under Settings."));
            }));

            Div automatic = div("stack");
            // Those that start by themselves, and any that won't answer.
            automations.list(currentUser.get(), flow).stream()
                    .filter(one -> one.id() != null
                            && (!one.type().matches("http|chat|mcp|form")
                                    || !one.state().isOn()
                                    || one.trouble() != null))
                    .forEach(one -> automatic.add(div(
                            "row",
                            Components.tile("zap", false),
                            Components.titled(one.title(), standing(one)),
                            AutomationsView.link(flow))));
            modal.body()
                    .add(lines, automatic, keyStep, div("row", ApiView.link("Explore its OpenAPI description", flow)));
            keyStep.setVisible(live.flow().actions().stream().anyMatch(Endpoints::takesKey));
            modal.closingOnLeaving().open();
        });
    }

    private static String standing(Automation automation) {
        if (!automation.state().isOn()) return "It is %s, so it starts nothing.".formatted(automation.state());
        if (automation.installationOff()) return "This installation's automations are off, so it starts nothing.";
        if (automation.type().equals("schedule") && automation.nextAt() == null) return "Its time has passed.";
        return requireNonNullElse(automation.trouble(), "It starts %s by itself.".formatted(automation.action()));
    }

    private static boolean takesKey(Action action) {
        return !action.isPrivate()
                && (action.triggers().isEmpty()
                        || action.triggers().stream().anyMatch(McpTrigger.class::isInstance)
                        || Shapes.all(
                                        Auth.ApiKey.class,
                                        action.triggers().stream()
                                                .filter(trigger -> !(trigger instanceof FormTrigger))
                                                .toList())
                                .findAny()
                                .isPresent());
    }

    private List<Component> lines(String origin, String flow, Action action, String key) {
        ObjectNode params = Json.object();
        action.params().forEach(param -> params.set(param.name(), sample(param)));
        List<String> files =
                ArgumentReader.fileInputs(action, catalog.snapshot().schema());
        List<Component> lines = new ArrayList<>();
        Shapes.all(HttpTrigger.class, action.triggers()).forEach(trigger -> {
            ObjectNode rest = params.deepCopy();
            String path = trigger.segments().stream()
                    .map(segment -> encoded(HttpTrigger.param(segment)
                            .map(rest::remove)
                            .map(Json::spliced)
                            .orElse(segment)))
                    .collect(joining("/", origin + "/hooks/", ""));
            boolean inQuery = trigger.method() == HttpTrigger.Method.GET || trigger.method() == HttpTrigger.Method.HEAD;
            String query = rest.propertyStream()
                    .map(param -> encoded(param.getKey()) + "=" + encoded(Json.spliced(param.getValue())))
                    .collect(joining("&", "?", ""));
            Function<@Nullable String, Div> called = credential -> Components.value(
                    "curl",
                    trigger.title(),
                    curl(
                            trigger.method().name(),
                            inQuery && !rest.isEmpty() ? path + query : path,
                            credential,
                            inQuery ? List.of() : files.isEmpty() ? json(rest) : form(rest, files)));
            lines.add(
                    switch (trigger.auth()) {
                        case Auth.ApiKey _ -> called.apply(bearer(key));
                        case Auth.Anyone _ -> called.apply(null);
                        case Auth.Token _ -> called.apply(bearer("$TOKEN"));
                        case Auth.Basic basic ->
                            called.apply("-u " + withSecret(basic.username() + ":", basic.secret()));
                        case Auth.Header header ->
                            called.apply("-H "
                                    + withSecret(header.header() + ": " + spaced(header.prefix()), header.secret()));
                        case Auth.Signed signed -> address(signed, origin, path.substring(origin.length()));
                    });
        });
        Shapes.all(ChatTrigger.class, action.triggers())
                .forEach(chat -> lines.addAll(List.of(
                        EmbedSnippet.of(tokens, currentUser.signIn(), origin, chat), channels.of(chat.name()))));
        Shapes.all(FormTrigger.class, action.triggers())
                .forEach(form -> lines.add(EmbedSnippet.of(origin, form, action)));
        Shapes.all(McpTrigger.class, action.triggers())
                .forEach(_ -> lines.add(Components.value(
                        "MCP server",
                        "with the tool " + action.name(),
                        Json.object()
                                .put("type", "http")
                                .put("url", origin + "/mcp/" + encoded(flow))
                                .set("headers", Json.object().put("Authorization", "Bearer " + key)))));
        if (action.triggers().isEmpty()) {
            String url = "%s/api/v1/flows/%s/actions/%s/runs".formatted(origin, encoded(flow), encoded(action.name()));
            lines.add(Components.value(
                    "curl",
                    action.name() + ", through the API",
                    curl("POST", url, bearer(key), json(Json.object().set("params", params)))));
        }
        return lines;
    }

    /** A signature of the address is checked against the public one. */
    private Div address(Auth.Signed signed, String origin, String path) {
        SecretRef token = signed.verifyToken();
        return Components.value(
                "Address",
                "to give to %s, with the value of %s as its secret%s"
                        .formatted(
                                signed.scheme().sender(),
                                signed.secret().name(),
                                token == null ? "" : " and of %s as its verify token".formatted(token.name())),
                (signed.signing().signsAddress() ? requireNonNullElse(settings.publicUrl(), origin) : origin) + path);
    }

    /** A word such as Bearer is followed by a space, whether or not the builder has typed one. */
    private static String spaced(String prefix) {
        return prefix.matches("\\p{Alpha}+") ? prefix + " " : prefix;
    }

    private static String bearer(String key) {
        return "-H \"Authorization: Bearer %s\"".formatted(key);
    }

    /** The secret is a shell variable of its name, as its value is never shown. */
    private static String withSecret(String start, SecretRef secret) {
        return quoted(start) + "\"$%s\"".formatted(secret.name());
    }

    private JsonNode sample(Param param) {
        if (!param.initialValue().isNull()) return param.initialValue();
        JsonNode one = switch (param.type()) {
            case STRING -> Json.of("Hello");
            case INTEGER, DECIMAL -> Json.of(1);
            case BOOLEAN -> Json.of(true);
            case DATE -> Json.of("2027-03-28");
            case DATETIME -> Json.of("2027-03-28T09:00:00Z");
            case ENUM -> Json.of(param.values().getFirst());
            case REFERENCE ->
                Json.of(
                        catalog.snapshot()
                                        .schema()
                                        .find(param.objectClass())
                                        .filter(DataClass::isExternal)
                                        .isPresent()
                                ? "1"
                                : new UUID(0, 0).toString());
            case JSON -> Json.object();
        };
        return param.list() ? Json.array().add(one) : one;
    }

    private static String curl(String method, String url, @Nullable String credential, List<String> body) {
        return Stream.of(
                        // With -X HEAD, curl would wait for a body.
                        Stream.of("curl %s %s".formatted(method.equals("HEAD") ? "-I" : "-X " + method, quoted(url))),
                        Stream.ofNullable(credential),
                        body.stream())
                .flatMap(Function.identity())
                .collect(joining(" \\\n  "));
    }

    private static List<String> json(JsonNode body) {
        return List.of("-H 'Content-Type: application/json'", "-d " + quoted(Json.text(body)));
    }

    /** With -F, a value that starts with @ would send a file. */
    private static List<String> form(JsonNode params, List<String> files) {
        return Stream.concat(
                        params.propertyStream()
                                .flatMap(param -> Json.items(param.getValue()).stream()
                                        .map(value ->
                                                "--form-string " + quoted(param.getKey() + "=" + Json.spliced(value)))),
                        files.stream().map(source -> "-F " + quoted(source + "=@file.pdf")))
                .toList();
    }

    /** A default is a builder's text, and must stay text in someone's shell. */
    private static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    private static String encoded(String text) {
        return org.springframework.web.util.UriUtils.encode(text, UTF_8);
    }
}
