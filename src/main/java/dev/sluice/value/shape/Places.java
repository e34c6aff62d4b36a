package dev.sluice.value.shape;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the places in a document are, going by its declaration. So a user's own JSON is never taken for settings, whatever its keys. */
public record Places(Class<?> root, JsonNode document) {
    private static final Shape OWN_JSON = new Shape.Anything();
    private static final Pattern WORD_OR_QUOTED = Pattern.compile("\"[^\"]*\"|(?<![\\w.$])\\w+");

    /**
     * One step on the way to a place.
     *
     * @param beside the settings of the record that has it, or has its list. Empty in a map or a user's own JSON
     */
    private record Step(String label, Shape shape, List<Setting> beside) {}

    /** As the screens label it, such as "Ticket › customer › Class". Empty for the whole document. */
    public String name(String place) {
        return stepsTo(place).stream().map(Step::label).collect(joining(" › "));
    }

    /** The problem's message, with the screens' labels where it has the keys of settings, or the names of kinds and choices. */
    public String message(Problem problem) {
        Map<String, String> labels = new HashMap<>();
        for (Step step : stepsTo(problem.path())) {
            // A key of one word is also just a word.
            step.beside().stream()
                    .filter(setting ->
                            setting.label().contains(" ") || problem.message().equals(setting.key() + " is required."))
                    .forEach(setting -> labels.put(setting.key(), setting.label()));
        }
        return WORD_OR_QUOTED
                .matcher(problem.message())
                .replaceAll(word -> Matcher.quoteReplacement(Optional.ofNullable(labels.get(word.group()))
                        .or(() -> labelFromElsewhere(word.group(), problem.path()))
                        .orElse(word.group())));
    }

    /** The author may have given something of their own that name, or have typed it in the text that is wrong. */
    private Optional<String> labelFromElsewhere(String word, String place) {
        return Optional.ofNullable(Labels.in(root).get(word))
                .filter(_ -> !document.findValues("name").contains(Json.of(word)))
                .filter(_ -> !document.at(place).stringValue("").contains(word)
                        || stepsTo(place).stream().anyMatch(step -> step.shape() instanceof Shape.Choice));
    }

    /** For a screen: the problem says where it is, and has no path. */
    public Problem inWords(Problem problem) {
        String name = name(problem.path());
        boolean saysWhere = name.isEmpty() || problem.message().contains(" " + name + " ");
        return new Problem("", (saysWhere ? "" : name + ": ") + message(problem), problem.code(), "");
    }

    public Failure inWords(Failure failure) {
        return failure.problems().isEmpty()
                ? failure
                : new Failure(
                        failure.code(),
                        failure.problems().stream().map(this::inWords).toList());
    }

    /** {@link Unreadable#detail}, for a screen. */
    public static String detail(Class<?> root, Unreadable stored) {
        Problem problem = new Places(root, stored.document()).inWords(stored.problem());
        return new Unreadable(stored.part(), stored.name(), stored.document(), problem, stored.needsPlugin()).detail();
    }

    /** Whether what is there is a value of the user's, and no setting, list or map of Sluice's. */
    public boolean isOwnJson(String place) {
        return !place.isEmpty() && stepsTo(place).getLast().shape() instanceof Shape.Anything;
    }

    /** The places of the settings that were shown for the choice at that place in the earlier document, and are not for the one that is there now. */
    public List<String> hiddenByChoice(String place, JsonNode earlier) {
        List<Step> steps = stepsTo(place);
        if (steps.isEmpty()
                || !(steps.getLast().shape() instanceof Shape.Choice
                        || steps.getLast().shape() instanceof Shape.OneOf)) return List.of();
        String holder = Json.parent(place);
        ObjectNode record = Json.object();
        document.at(holder).forEachEntry(record::set);
        List<String> hidden = new ArrayList<>();
        // In their order, as one that goes may hide a later one.
        for (Setting setting : steps.getLast().beside()) {
            if (setting.appliesIn(earlier.at(holder))
                    && !setting.appliesIn(record)
                    && record.remove(setting.key()) != null) hidden.add(Json.pointer(holder, setting.key()));
        }
        return hidden;
    }

    private List<Step> stepsTo(String place) {
        List<Step> steps = new ArrayList<>();
        Shape shape = new Shape.Group(root);
        JsonNode json = document;
        for (JsonPointer rest = JsonPointer.compile(place); !rest.matches(); rest = rest.tail()) {
            String key = rest.getMatchingProperty();
            JsonNode inner = json.isArray() ? json.path(rest.getMatchingIndex()) : json.path(key);
            List<Setting> settings = settingsOf(shape, json);
            Step step = switch (shape) {
                // An item stands for its list too.
                case Shape.ListOf(Shape item) -> {
                    Step list = steps.removeLast();
                    String numbered = rest.mayMatchElement() ? list.label() + " " + (rest.getMatchingIndex() + 1) : key;
                    yield new Step(title(plain(item), inner).orElse(numbered), plain(item), list.beside());
                }
                case Shape.MapOf(Shape value) -> new Step(key, plain(value), settings);
                case Shape.Group _, Shape.OneOf _ ->
                    settings.stream()
                            .filter(setting -> setting.key().equals(key))
                            .findFirst()
                            .map(setting -> new Step(setting.label(), plain(setting.shape()), settings))
                            .orElseGet(() -> new Step(Texts.label(key), OWN_JSON, settings));
                default ->
                    new Step(json.isArray() ? String.valueOf(rest.getMatchingIndex() + 1) : key, OWN_JSON, settings);
            };
            steps.add(step);
            shape = step.shape();
            json = inner;
        }
        return steps;
    }

    /** Without what the JSON doesn't show. */
    private static Shape plain(Shape shape) {
        return switch (shape) {
            case Shape.Bound bound -> plain(bound.resolved());
            case Shape.Group group
            when group.isInline() -> plain(group.settings().getFirst().shape());
            default -> shape;
        };
    }

    private static List<Setting> settingsOf(Shape shape, JsonNode json) {
        return switch (shape) {
            case Shape.Group group ->
                group.settings().stream()
                        .flatMap(setting ->
                                setting.isFlat() ? settingsOf(setting.shape(), json).stream() : Stream.of(setting))
                        .toList();
            case Shape.OneOf family ->
                kindOf(family, json).map(family::settingsOf).orElse(List.of());
            default -> List.of();
        };
    }

    private static Optional<Class<?>> kindOf(Shape shape, JsonNode json) {
        return switch (shape) {
            case Shape.OneOf family ->
                Optional.ofNullable(family.kinds().get(json.path("type").stringValue("")));
            case Shape.Group group -> group.flat().flatMap(flat -> kindOf(flat.shape(), json));
            default -> Optional.empty();
        };
    }

    /** What has a kind goes by its label or that kind, as on the canvas. Other records go by their name. */
    private static Optional<String> title(Shape shape, JsonNode json) {
        if (!(shape instanceof Shape.Group || shape instanceof Shape.OneOf)) return Optional.empty();
        Optional<String> kind = kindOf(shape, json).map(type -> Kinds.label(Kinds.kind(type)));
        return json.path(kind.isPresent() ? "label" : "name")
                .stringValueOpt()
                .filter(text -> !text.isBlank())
                .map(text -> Texts.shorten(text, 64))
                .or(() -> kind);
    }
}
