package dev.sluice.ui.designer;

import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.variable.Locals;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Runs;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.script.Scripts;
import dev.sluice.ui.form.LastRunValues;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What the action's names held when this user last ran it. The journal is read once for each run. */
final class LastRun {
    private record Known(Run run, Map<String, JsonNode> values) {}

    private final Factory services;
    private final UUID flow;
    private volatile @Nullable Known known;
    private volatile @Nullable Run preferred;

    private LastRun(Factory services, UUID flow) {
        this.services = services;
        this.flow = flow;
    }

    /** So that a field's preview agrees with the data under the canvas. */
    void prefer(Run shown) {
        preferred = shown;
    }

    Optional<Map<String, JsonNode>> values(User caller, String action) {
        Optional<Run> shown = Optional.ofNullable(preferred)
                .filter(run -> run.action().equals(action)
                        && (caller.isAdmin() || run.user().equals(caller.name())));
        return shown.or(() -> services.runs().lastOwn(caller, flow, action)).map(run -> {
            Known last = known;
            if (last == null || !last.run().id().equals(run.id())) {
                last = new Known(run, services.runs().values(caller, run.id()));
                last.values().put("$run", Json.object().put("id", run.id().toString()));
                var clock = new BindingClock(
                        run.startedAt().truncatedTo(ChronoUnit.MILLIS),
                        services.zones().of(caller));
                for (String name : BindingClock.NAMES) last.values().put(name, Json.of(clock.get(name)));
                known = last;
            }
            return last.values();
        });
    }

    /** The work that it gives needs nothing of the session. */
    Supplier<Optional<LastRunValues>> at(CheckedFlow checked, String place) {
        FlowContext context = checked.at(place).map(Check::context).orElse(null);
        if (context == null) return Optional::empty;
        User caller = services.caller();
        List<NodeType> around = Json.outwards(place)
                .flatMap(at -> checked.partAt(at, NodeType.class).stream())
                .toList()
                .reversed();
        return () -> values(caller, context.action().name()).map(held -> {
            var sample = new LastRunValues(new HashMap<>(), services.scripts());
            context.locals()
                    .all(Locals::variables)
                    .forEach(variable -> sample.values().put(variable.name(), Json.of(variable.defaultValue())));
            context.locals()
                    .all(Locals::dataSources)
                    .forEach(source -> sample.values().put(source.name(), Json.array()));
            sample.values().putAll(held);
            sample.values().put("$user", caller.asValue());
            sample.values().put(Env.NAME, Json.of(context.catalog().env().values()));
            around.forEach(node ->
                    node.itemsOf().forEach((name, list) -> sample.values().put(name, first(sample, list))));
            return sample;
        });
    }

    private static JsonNode first(LastRunValues sample, Binding<?> list) {
        try {
            return sample.resolve(list.template()).path(0).missingAs(Json.NULL);
        } catch (Failure _) {
            return Json.NULL;
        }
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, Runs runs, TimeZones zones, Scripts scripts) implements ScreenServices {
        LastRun create(UUID flow) {
            return new LastRun(this, flow);
        }
    }
}
