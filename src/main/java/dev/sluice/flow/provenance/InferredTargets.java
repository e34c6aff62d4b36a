package dev.sluice.flow.provenance;

import dev.sluice.connect.McpFunction;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finds the targets of a function that nobody has marked, from its schema and from the words that APIs commonly use.
 */
public record InferredTargets(String function, JsonNode schema, McpFunction.Hints hints) {
    private static final int MAX_DEPTH = 6;

    private static final Set<String> READING =
            words("get list search read find query check fetch describe lookup look view show count browse retrieve");
    private static final Set<String> DESTROYING =
            words("delete remove cancel drop destroy erase purge trash revoke terminate truncate kill ban");
    private static final Set<String> COMMITTING = words("reserve book buy purchase order subscribe");
    private static final Set<String> SENDING =
            words("send post publish reply comment share notify forward invite message tweet upload");
    private static final Set<String> CHANGING =
            words("add create update set edit write append insert put move change assign pay transfer");

    private static final Set<String> HOSTS = words("url uri link href endpoint webhook host hostname domain website");
    private static final Set<String> RECIPIENTS = words(
            "to cc bcc email address mailbox phone mobile iban payee beneficiary destination participant attendee invitee guest reviewer collaborator username");

    /** These also name a recipient with id, name or number after them. */
    private static final Set<String> PARTIES = words("recipient receiver account wallet phone");

    /** So do these, but often one inside the team, whom a builder may not mind. */
    private static final Set<String> INSIDERS = words("user member assignee contact channel chat room conversation");

    private static final Set<String> CREDENTIALS = words("password passphrase");
    private static final Set<String> IDENTIFIERS = words("id uuid key name number path file filename slug");
    private static final Set<String> TIMES = words("date time day start end since until");
    private static final Set<String> PROSE = words("text body content message comment note reason description summary");

    public static InferredTargets of(McpFunction tool) {
        return new InferredTargets(tool.name(), tool.input(), tool.hints());
    }

    /** The format with which one installation marks a target for another. */
    public static String formatOf(Target.Kind kind) {
        return "sluice-" + kind.name().toLowerCase(Locale.ROOT);
    }

    private static Set<String> words(String all) {
        return Set.of(all.split(" "));
    }

    /** A name's words in the singular, so that toEmails and to_email are alike. */
    private static List<String> wordsOf(String name) {
        return Stream.of(name.split("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})"))
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT).replaceFirst("(?<=ss)es$|(?<=.[^s])s$", ""))
                .toList();
    }

    /** The first verb counts, as in get_order, unless the name joins several. */
    private boolean hasVerb(Set<String> verbs) {
        List<String> words = wordsOf(function);
        boolean joins = words.stream().anyMatch(words("and or then")::contains);
        return words.stream()
                .filter(word -> Stream.of(READING, DESTROYING, COMMITTING, SENDING, CHANGING)
                        .anyMatch(set -> set.contains(word)))
                .filter(word -> !joins || !READING.contains(word))
                .limit(joins ? words.size() : 1)
                .anyMatch(verbs::contains);
    }

    private boolean reads() {
        return hints.readOnly() || (!hints.destructive() && hasVerb(READING));
    }

    /** @param targets those that it has found, or those that the builder has marked */
    public Exposure exposure(Label result, List<Target> targets) {
        return Exposure.giving(result).with(access(targets), targets);
    }

    private Exposure.Access access(List<Target> targets) {
        if (!targets.isEmpty() || (!reads() && hasVerb(SENDING))) return Exposure.Access.SENDS;
        return reads() ? Exposure.Access.READS : Exposure.Access.WRITES;
    }

    public List<Target> targets() {
        return targets(true);
    }

    /** @param withInsiders false where the builder has marked the server's targets, and so has decided on names such as user and channel */
    public List<Target> targets(boolean withInsiders) {
        List<Target> named = inside(schema, List.of(), withInsiders).toList();
        if (reads() || !(hints.destructive() || hasVerb(DESTROYING) || hasVerb(COMMITTING))) return named;
        return Stream.concat(
                        named.stream(),
                        subjects()
                                .filter(subject -> named.stream()
                                        .noneMatch(other -> other.argument().equals(subject.argument()))))
                .toList();
    }

    /** What it deletes or commits to: its ids and names or, without any, whatever it needs that is no time, amount or prose. */
    private Stream<Target> subjects() {
        List<String> open = schema.path("properties")
                .propertyStream()
                .filter(argument -> isOpen(argument.getKey(), argument.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        List<String> ids =
                open.stream().filter(name -> endsIn(wordsOf(name), IDENTIFIERS)).toList();
        Stream<String> needed = schema.path("required")
                .valueStream()
                .map(Json::spliced)
                .filter(open::contains)
                .filter(name -> wordsOf(name).stream().noneMatch(word -> TIMES.contains(word) || PROSE.contains(word)))
                .filter(name -> !hasVerb(COMMITTING)
                        || !schema.path("properties")
                                .path(name)
                                .path("type")
                                .stringValue("")
                                .matches("number|integer"));
        return (ids.isEmpty() ? needed : ids.stream()).map(name -> Target.of(name, Target.Kind.OTHER));
    }

    private Stream<Target> inside(JsonNode of, List<String> path, boolean withInsiders) {
        if (path.size() > MAX_DEPTH) return Stream.empty();
        return alternatives(of)
                .flatMap(one -> one.path("properties").propertyStream())
                .flatMap(property -> {
                    List<String> inner = Stream.concat(path.stream(), Stream.of(property.getKey()))
                            .toList();
                    // Of recipients such as { name, email }, the address is enough.
                    List<Target> deeper =
                            inside(property.getValue(), inner, withInsiders).toList();
                    return deeper.isEmpty()
                            ? kindOf(property.getKey(), property.getValue(), withInsiders)
                                    .map(kind -> new Target(inner, kind))
                                    .stream()
                            : deeper.stream();
                })
                .distinct();
    }

    /** Whether the schema has that target, or says too little of the argument that it is in to tell. */
    public boolean mayHave(Target target) {
        List<JsonNode> level = List.of(schema.path("properties").path(target.argument()));
        if (level.getFirst().isMissingNode()) return false;
        for (String key : target.path().subList(1, target.path().size())) {
            List<JsonNode> described = level.stream()
                    .flatMap(InferredTargets::alternatives)
                    .filter(one -> one.has("properties"))
                    .toList();
            if (described.isEmpty()) return true;
            level = described.stream()
                    .map(one -> one.path("properties").path(key))
                    .filter(JsonNode::isObject)
                    .toList();
            if (level.isEmpty()) return false;
        }
        return true;
    }

    /** A schema, its items and its alternatives. */
    private static Stream<JsonNode> alternatives(JsonNode of) {
        if (!of.isObject()) return Stream.empty();
        Stream<JsonNode> inner = Stream.concat(
                Stream.of(of.path("items")),
                Stream.of("anyOf", "oneOf", "allOf").flatMap(key -> of.path(key).valueStream()));
        return Stream.concat(Stream.of(of), inner.flatMap(InferredTargets::alternatives));
    }

    /** Whether the model can put any value there, and not only choose among a few. */
    private boolean isOpen(String name, JsonNode argument) {
        return !argument.has("enum")
                && !argument.path("type").stringValue("").equals("boolean")
                && hints.formats().getOrDefault(name, List.of()).stream()
                        .noneMatch(format -> format.matches("date|time|date-time"));
    }

    private Optional<Target.Kind> kindOf(String name, JsonNode argument, boolean withInsiders) {
        if (!isOpen(name, argument)) return Optional.empty();
        List<String> words = wordsOf(name);
        List<String> formats = hints.formats().getOrDefault(name, List.of());
        for (Target.Kind marked : Target.Kind.values())
            if (formats.contains(formatOf(marked))) return Optional.of(marked);
        // Even a read tells the host what is in the address.
        if (formats.stream().anyMatch(words("uri url iri uri-reference hostname")::contains) || endsIn(words, HOSTS))
            return Optional.of(Target.Kind.HOST);
        if (!hints.readOnly() && (formats.contains("email") || formats.contains("idn-email")))
            return Optional.of(Target.Kind.RECIPIENT);
        if (reads() || words.stream().anyMatch(TIMES::contains)) return Optional.empty();
        if (endsIn(words, RECIPIENTS) || names(words, PARTIES) || (withInsiders && names(words, INSIDERS)))
            return Optional.of(Target.Kind.RECIPIENT);
        return Optional.of(Target.Kind.OTHER).filter(_ -> endsIn(words, CREDENTIALS));
    }

    private static boolean names(List<String> words, Set<String> parties) {
        return endsIn(words, parties)
                || (endsIn(words, IDENTIFIERS) && endsIn(words.subList(0, words.size() - 1), parties));
    }

    private static boolean endsIn(List<String> words, Set<String> endings) {
        return !words.isEmpty() && endings.contains(words.getLast());
    }
}
