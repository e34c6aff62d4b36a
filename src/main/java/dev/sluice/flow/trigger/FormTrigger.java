package dev.sluice.flow.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.ParamRef;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Param;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Offers;
import dev.sluice.value.shape.VisibleWhen;
import dev.sluice.words.WordOverride;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

@Kind(
        name = "form",
        icon = "clipboard-list",
        help =
                "Serves a page with a field for each of the action's params, runs the action when it is sent, and shows the result.")
public record FormTrigger(
        @Help(Trigger.ID) @EditedAs(Control.ONLY_IF_WRONG) @Nullable
        String id,

        @Help("Served under /forms/.") String path,

        @Help("“API key” makes it a form for signed-in users, which runs as whoever sends it.")
        @Offers({"key", "public", "jwt"})
        Auth auth,

        @Help("The service account that its runs act as, unless it is for signed-in users.")
        @VisibleWhen(setting = "auth/type", isNot = "key")
        @Nullable
        RunAs runAs,

        @Help(
                "The sites that may embed it, such as https://shop.example. With none, any site may, unless it is for signed-in users.")
        List<String> origins,

        @Help(HighRisk.HELP) List<HighRisk> allowHighRisk,

        @Heading("On the page")
        @Help("Its heading. Left out, it is the action's label, or is made from the path.")
        @Nullable
        String label,

        @Help("Shown under the heading, as Markdown.") @EditedAs(Control.TEXT_AREA) @Nullable
        String introduction,

        @Help("The text params that get a field of several lines.")
        List<ParamRef> multiline,

        @Help(HasWords.HELP) List<WordOverride> words)
        implements Trigger, Checked, HasWords {
    public static final String PREFIX = "/forms/";

    /** Among the names of a run's origin, it marks one that a form has started. For a user it is the query that finds the result, which works for nobody else. */
    public static final String MARK = "$form";

    /** In the result of such a run, the key that a file which was not saved has the id of its bytes under. */
    public static final String CONTENT = "$content";

    private static final Pattern SEGMENT = Pattern.compile("(?!\\.+$)[\\p{L}\\p{M}\\p{N}_.~-]+");

    public boolean isPublic() {
        return auth instanceof Auth.Anyone;
    }

    @Override
    public String title() {
        return "Form " + PREFIX + path;
    }

    /** With its first slash, and escaped. */
    public String address() {
        return UriUtils.encodePath(PREFIX + path, UTF_8);
    }

    /** The screen that has a user sign in if they must, and then opens the form with that query. Without its first slash. */
    public String addressAfterSignIn(@Nullable String query) {
        return "home?form=" + UriUtils.encode(path, UTF_8)
                + (query == null ? "" : "&with=" + UriUtils.encode(query, UTF_8));
    }

    public String shownName(Action action) {
        return Stream.of(label, action.label())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() ->
                        Texts.label(path.substring(path.lastIndexOf('/') + 1).replace('-', '_')));
    }

    @Override
    public String surface() {
        return "form";
    }

    @Override
    public Map<String, String> ownWords(Action action) {
        Map<String, String> own = new LinkedHashMap<>();
        own.put("label", shownName(action));
        own.put("introduction", requireNonNullElse(introduction, ""));
        BiConsumer<String, @Nullable String> labelled =
                (name, text) -> own.put("label." + name, requireNonNullElse(text, Texts.label(name)));
        for (Param param : action.params()) {
            labelled.accept(param.name(), param.label());
            own.put("help." + param.name(), requireNonNullElse(param.description(), ""));
            param.values().forEach(value -> own.put("choice.%s.%s".formatted(param.name(), value), value));
        }
        List<String> returned = Named.names(action.returns());
        for (DataSource source : action.dataSources()) {
            if (source.input() || source.streamable() || returned.contains(source.name()))
                labelled.accept(source.name(), source.label());
            if (source.input()) own.put("help." + source.name(), requireNonNullElse(source.description(), ""));
        }
        for (Variable variable : action.variables())
            if (variable.streamable() || returned.contains(variable.name()))
                labelled.accept(variable.name(), variable.label());
        return own;
    }

    @Override
    public Optional<String> claim() {
        return Optional.of(title());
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
    public void check(Check check) {
        auth.checkAccount(this, runAs, check);
        if (auth instanceof Auth.Basic || auth instanceof Auth.Header || auth instanceof Auth.Signed)
            check.problem(auth, "A browser can't keep a shared secret. A form takes key, public or jwt.");
        if (path.length() > 200 || !Stream.of(path.split("/", -1)).allMatch(SEGMENT.asMatchPredicate()))
            check.problem(
                    this,
                    "path",
                    "A path is words between slashes, such as hr/leave, with no slash at either end and at most 200 characters.");
        checkOrigins(origins, check);
        checkWords(check);
        if (!(auth instanceof Auth.ApiKey)) requireHighRiskAllowed(check);
        if (isPublic()) warnOfPickers(check);
    }

    static List<String> classesToPickFrom(FlowContext context) {
        Action action = context.action();
        List<String> files = ArgumentReader.fileInputs(action, context.catalog().schema());
        return Stream.concat(
                        action.params().stream().flatMap(param -> Stream.ofNullable(param.objectClass())),
                        action.dataSources().stream()
                                .filter(source -> source.input() && !files.contains(source.name()))
                                .map(source -> source.objectClass().name()))
                .distinct()
                .toList();
    }

    private void warnOfPickers(Check check) {
        List<String> listed = classesToPickFrom(check.context());
        if (!listed.isEmpty())
            check.warning(
                    this,
                    "Anyone can see the name of each %s that this form's account may read, as the form offers them to choose from."
                            .formatted(String.join(" and ", listed)));
    }
}
