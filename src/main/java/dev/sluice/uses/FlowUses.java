package dev.sluice.uses;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.web.util.UriUtils;

/** Finds the published flows, the triggers and the drafts that have a part of some kind. */
final class FlowUses {
    private record Versions(String name, Optional<Flow> published, Flow draft) {}

    private final List<Versions> flows;

    FlowUses(List<StoredFlow> stored, CatalogSnapshot snapshot) {
        flows = stored.stream()
                .map(flow -> new Versions(
                        flow.name(),
                        Optional.ofNullable(snapshot.flows().get(flow.name())).map(CatalogSnapshot.FlowVersion::flow),
                        flow.readDraft()))
                .toList();
    }

    static String linkTo(String flow) {
        return "flows/" + UriUtils.encodePathSegment(flow, UTF_8);
    }

    /** @param uses is asked of each record in a flow, such as a node, a tool or one setting */
    Stream<Use> where(Predicate<Object> uses) {
        Predicate<Object> has = whole -> Shapes.all(Record.class, whole).anyMatch(uses);
        return flows.stream().flatMap(flow -> {
            Optional<Flow> published = flow.published().filter(has);
            if (published.isPresent())
                return Stream.concat(
                        triggers(published.get(), has),
                        Stream.of(use(Use.Kind.FLOW, flow.name(), published.get(), has)));
            return has.test(flow.draft())
                    ? Stream.of(use(Use.Kind.DRAFT, flow.name(), flow.draft(), has))
                    : Stream.empty();
        });
    }

    private static Use use(Use.Kind kind, String name, Flow flow, Predicate<Object> has) {
        List<String> actions = Named.names(flow.actions().stream().filter(has).toList());
        return new Use(
                kind,
                name,
                actions.isEmpty()
                        ? "In its settings"
                        : "In the action%s %s".formatted(actions.size() == 1 ? "" : "s", String.join(", ", actions)),
                linkTo(name));
    }

    private static Stream<Use> triggers(Flow flow, Predicate<Object> has) {
        return flow.actions().stream()
                .flatMap(action -> action.triggers().stream()
                        .filter(has)
                        .map(trigger -> new Use(
                                trigger.hasCallers() ? Use.Kind.ENDPOINT : Use.Kind.TRIGGER,
                                trigger.title(),
                                "Starts %s / %s".formatted(flow.name(), action.name()),
                                linkTo(flow.name()) + "?action=" + UriUtils.encodeQueryParam(action.name(), UTF_8))));
    }
}
