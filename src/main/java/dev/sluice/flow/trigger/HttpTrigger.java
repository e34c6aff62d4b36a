package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.script.Env;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "http",
        label = "HTTP trigger",
        icon = "webhook",
        help = "Runs the action when its address is called, and answers with the result.")
public record HttpTrigger(
        @Help(Trigger.ID) @EditedAs(Control.ONLY_IF_WRONG) @Nullable
        String id,

        @Default("POST") Method method,

        @Help("Served under /hooks/. A part in braces, as in orders/{id}, fills that param.")
        String path,

        Auth auth,

        @Help("The service account that its runs act as, unless the caller has an API key.")
        @VisibleWhen(setting = "auth/type", isNot = "key")
        @Nullable
        RunAs runAs,

        @Help(
                "Such as the sender's id for a delivery. A call with a value that has been seen gets the first run's answer.")
        @Nullable
        Binding<String> idempotencyKey,

        @Help(
                "The sites whose pages' scripts may call it, such as https://shop.example. Other sites' forms are then refused too.")
        List<String> origins,

        @Help(HighRisk.HELP) List<HighRisk> allowHighRisk)
        implements Trigger, Checked {

    private static final Pattern SEGMENT = Pattern.compile("(?!\\.+$)[\\p{L}\\p{M}\\p{N}_.~-]+|\\{[^{}/]+}");

    public enum Method {
        GET,
        POST,
        PUT,
        PATCH,
        DELETE,
        HEAD
    }

    public boolean knowsItsCallers() {
        return auth instanceof Auth.ApiKey || auth instanceof Auth.Token;
    }

    /** Whether the query fills params, which it must not if a signature leaves it out. */
    public boolean takesQuery() {
        return !(auth instanceof Auth.Signed signed) || signed.signing().signsAddress();
    }

    public List<String> segments() {
        return List.of(path.split("/", -1));
    }

    /** The param that a segment fills, if it is one in braces. */
    public static Optional<String> param(String segment) {
        return segment.startsWith("{") && segment.endsWith("}")
                ? Optional.of(segment.substring(1, segment.length() - 1))
                : Optional.empty();
    }

    @Override
    public String title() {
        return method + " /hooks/" + path;
    }

    @Override
    public Optional<String> claim() {
        return Optional.of(title().replaceAll("\\{[^/]*}", "{}"));
    }

    @Override
    public String claimSetting() {
        return "path";
    }

    @Override
    public @Nullable RunAs serviceAccount() {
        return auth instanceof Auth.ApiKey ? null : runAs;
    }

    @Override
    public List<String> names() {
        return List.of("$request");
    }

    @Override
    public List<String> namesInSettings(Action action) {
        return Stream.concat(Named.names(action.params()).stream(), Stream.of("$request", "$user", Env.NAME))
                .toList();
    }

    @Override
    public void check(Check check) {
        auth.checkAccount(this, runAs, check);
        checkOrigins(origins, check);
        if (!(auth instanceof Auth.ApiKey)) requireHighRiskAllowed(check);
        if (idempotencyKey != null && !Binding.isBound(idempotencyKey.template()))
            check.problem(
                    idempotencyKey, "This needs a {{ binding }}, or every call would get the first one's answer.");
        if (path.length() > 200 || !segments().stream().allMatch(SEGMENT.asMatchPredicate())) {
            check.problem(
                    this,
                    "path",
                    "A path is words between slashes, such as orders/{id}, with no slash at either end and at most 200 characters.");
        }
        List<String> params = Named.names(check.context().action().params());
        segments().stream()
                .flatMap(segment -> param(segment).stream())
                .filter(name -> !params.contains(name))
                .forEach(name ->
                        check.problem(this, "path", "There is no param %s. %s".formatted(name, Texts.choices(params))));
    }
}
