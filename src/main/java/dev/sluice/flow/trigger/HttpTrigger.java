package dev.sluice.flow.trigger;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

@Kind(
        name = "http",
        label = "HTTP trigger",
        icon = "webhook",
        help = "Runs the action when its address is called, and answers with the result.")
public record HttpTrigger(
        @Default("POST") Method method,

        @Help("Served under /hooks/. A part in braces, as in orders/{id}, fills that param.")
        String path,

        Auth auth)
        implements Trigger, Checked {

    private static final Pattern SEGMENT = Pattern.compile("(?!\\.+$)[\\p{L}\\p{M}\\p{N}_.~-]+|\\{[^{}/]+}");

    public enum Method {
        GET,
        POST,
        PUT,
        PATCH,
        DELETE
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
    public String claim() {
        return title().replaceAll("\\{[^/]*}", "{}");
    }

    @Override
    public void check(Check check) {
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
