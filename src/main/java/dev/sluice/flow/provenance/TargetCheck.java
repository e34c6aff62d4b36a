package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Scope;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jsoup.parser.Parser;
import tools.jackson.databind.JsonNode;

/** Finds the values of one call's targets, and those of them that nothing vouches for. */
public final class TargetCheck {
    /** As much of a value as is shown, or held against a pattern. */
    static final int MAX_VALUE = 2_000;

    private static final int MAX_VALUES = 1_000;
    private static final int MAX_LOCATED = 20;

    /** One address of a line, up to its comma. A name can hold nothing that a server might take for a path or a link. */
    private static final Pattern ADDRESS = Pattern.compile(
            "\\G\\s*+(?:(?<name>[\\p{L}\\p{M}\\p{N} .'’-]*+|\"[\\p{L}\\p{M}\\p{N} .,'’()-]*+\"\\s*+)<(?<named>[^<>]++)>|(?<plain>[^\\s,;]++))\\s*+(?:[,;]\\s*+|\\z)");

    private record Value(String argument, String text, boolean isPage) {}

    private final List<Value> values;

    /** @param input the arguments that the model gave, as the tool will take them */
    public TargetCheck(Exposure exposure, JsonNode input) {
        Map<String, Value> found = new LinkedHashMap<>();
        Set<String> whole = new HashSet<>();
        for (Target target : exposure.targets())
            target.valuesIn(input).forEach(value -> {
                whole.add(value);
                boolean isLink = target.kind() == Target.Kind.HOST || target.kind() == Target.Kind.PAGE;
                (isLink ? List.of(value.strip()) : recipients(value.strip()))
                        .forEach(one -> found.putIfAbsent(
                                one, new Value(target.name(), one, target.kind() == Target.Kind.PAGE)));
            });
        if (exposure.access() == Exposure.Access.SENDS)
            input.forEachEntry((name, given) -> Scalars.withKeys(given)
                    .filter(text -> !whole.contains(text))
                    // As HTML and Markdown are read, where &#46; is a dot. In an attribute, &copy=1 stays as it is.
                    .flatMap(text -> Links.in(Parser.unescapeEntities(text, true)).stream())
                    .forEach(link -> found.putIfAbsent(link, new Value(name, link, false))));
        values = List.copyOf(found.values());
    }

    /** Each address of a line such as "Kari <kari@corp.example>, ola@corp.example". Any other value is one value. */
    private static List<String> recipients(String value) {
        List<String> addresses = new ArrayList<>();
        int end = 0;
        for (Matcher one = ADDRESS.matcher(value); one.find(); end = one.end()) {
            addresses.add(requireNonNullElse(one.group("named"), one.group("plain")));
            if (!Links.in(requireNonNullElse(one.group("name"), "")).isEmpty()) return List.of(value);
        }
        return end == value.length() && addresses.stream().allMatch(Links::isEmail) ? addresses : List.of(value);
    }

    /** What a person who approves the call has agreed to. */
    public List<String> values() {
        return values.stream()
                .map(Value::text)
                .filter(text -> text.length() <= MAX_VALUE)
                .limit(MAX_VALUES)
                .toList();
    }

    /** The first few that a person has to be asked about. */
    public List<UnvouchedValue> unvouched(Provenance provenance, Scope scope, List<TargetPattern> allowed) {
        List<Value> checked = values.stream()
                .filter(value -> !value.isPage() || provenance.read().isPrivate())
                .filter(value -> allowed.stream().noneMatch(pattern -> pattern.covers(value.text())))
                .toList();
        // Past the limit they are not looked up, and count as not vouched for.
        return IntStream.range(0, checked.size())
                .filter(i -> i >= MAX_VALUES
                        || !provenance.vouchesFor(
                                checked.get(i).text(), checked.get(i).isPage(), scope))
                .limit(MAX_LOCATED)
                .mapToObj(i -> provenance.locate(
                        checked.get(i).argument(), checked.get(i).text()))
                .toList();
    }
}
