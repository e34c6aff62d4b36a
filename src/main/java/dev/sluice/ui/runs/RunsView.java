package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.span;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.run.Runs;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Background;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Statuses;
import dev.sluice.ui.kit.Time;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Route("runs")
@PageTitle("Runs · Sluice")
@PermitAll
public class RunsView extends Div implements BeforeEnterObserver {
    private static final int PAGE = 50;
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);
    private static final List<String> REASONS = List.of(
            "completed", "user_input", "max_iterations", "max_failures", "timeout", "tier_limit", "aborted", "error");

    private final Backend backend;
    /** What the address holds: the filters, the run and the step. */
    private final Map<String, String> query = new HashMap<>();

    private final Div filters = div("stack filters");
    private final Div list = div("scroll");
    private final Div main = div("screen");
    private final Map<String, NativeButton> entries = new HashMap<>();
    private Page<Run> listed = new Page<>(List.of(), null);
    private int wanted = PAGE;

    public RunsView(Backend backend) {
        this.backend = backend;
        setClassName("screen split");
        add(
                div(
                        "side",
                        div("bar", new H1("Runs"), div("grow"), new Icon("radio", "accent"), caption("Live")),
                        filters,
                        list),
                main);
        addAttachListener(_ -> Background.start(this, background -> {
            while (background.isWanted()) {
                Thread.sleep(LOOK_AGAIN);
                background.show(() -> load(false));
            }
        }));
    }

    public static RouterLink link(String label, UUID run) {
        var link = new RouterLink(label, RunsView.class);
        link.setQueryParameters(QueryParameters.of("run", run.toString()));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        Stream.of("flow", "status", "reason", "run", "step").forEach(name -> query.put(name, Kit.inUrl(event, name)));
        filters.removeAll();
        filters.add(
                div(
                        "row",
                        filter("flow", "All flows", Named.names(backend.drafts().list(backend.caller())))),
                div(
                        "row",
                        filter(
                                "status",
                                "Any status",
                                Stream.of(Run.Status.values())
                                        .map(Object::toString)
                                        .toList()),
                        filter("reason", "Any reason", REASONS)));
        load(true);
        if (asked("run") != null)
            open(ValueType.id(requireNonNull(asked("run")))
                    .orElseThrow(() -> Failure.notFound("run", Kit.inUrl(event, "run"))));
    }

    private @Nullable String asked(String name) {
        return Optional.ofNullable(query.get(name))
                .filter(value -> !value.isEmpty())
                .orElse(null);
    }

    private void remember(String name, String value) {
        query.put(name, value);
        Kit.rememberInUrl("runs", query);
    }

    private Select<String> filter(String name, String any, List<String> options) {
        String chosen = query.getOrDefault(name, "");
        Select<String> select = Kit.select(
                Texts.label(name),
                Stream.concat(Stream.of(""), Stream.concat(options.stream(), Stream.of(chosen)))
                        .distinct()
                        .toList(),
                chosen,
                value -> {
                    remember(name, value);
                    wanted = PAGE;
                    load(true);
                });
        select.setItemLabelGenerator(value -> value.isEmpty() ? any : value);
        return select;
    }

    private void load(boolean evenIfSame) {
        String status = asked("status");
        Page<Run> page = backend.runs()
                .list(
                        backend.caller(),
                        new Runs.Wanted(
                                asked("flow"), status == null ? null : Run.Status.of(status), asked("reason"), null),
                        null,
                        wanted);
        if (page.equals(listed) && !evenIfSame) return;
        listed = page;
        list.removeAll();
        entries.clear();
        page.items().forEach(run -> list.add(entry(run)));
        if (page.next() != null && wanted < Page.MAX_SIZE) {
            list.add(div("entry", Kit.linkButton("Show older", "", () -> {
                wanted += PAGE;
                load(true);
            })));
        }
        if (asked("run") != null) return;
        boolean filtered = Stream.of("flow", "status", "reason").anyMatch(name -> asked(name) != null);
        main.removeAll();
        if (page.items().isEmpty())
            main.add(
                    Kit.empty(
                            "activity",
                            filtered ? "No runs match" : "No runs yet",
                            "Every run of a flow shows here, with each of its steps. Press Run in the designer, or call an endpoint."));
        else open(page.items().getFirst().id());
    }

    private Component entry(Run run) {
        String status = run.status().toString();
        String reason = Optional.ofNullable(run.error())
                .map(Failure.Info::code)
                .or(() -> run.agents().stream()
                        .map(Run.Agent::terminationReason)
                        .filter(Objects::nonNull)
                        .findFirst())
                .map(word -> " · " + word)
                .orElse("");
        Runnable choose = () -> {
            query.put("step", "");
            remember("run", run.id().toString());
            open(run.id());
        };
        NativeButton entry = Kit.pressable(
                "entry run-entry",
                choose,
                new Icon(Statuses.icon(status), status),
                div(
                        "words",
                        div(
                                "row",
                                span("strong clip", run.flow() + " / " + run.action()),
                                new Time(run.startedAt(), "caption")),
                        div(
                                "row",
                                span("caption clip", Texts.label(status) + reason),
                                caption(run.status().hasEnded() ? Statuses.duration(run) : ""))));
        entry.getElement().setAttribute("data-row", true);
        entries.put(run.id().toString(), entry);
        return Kit.current(entry, run.id().toString().equals(asked("run")));
    }

    private void open(UUID run) {
        query.put("run", run.toString());
        entries.forEach((id, entry) -> Kit.current(entry, id.equals(run.toString())));
        main.removeAll();
        main.add(new RunPage(backend, run, query.getOrDefault("step", ""), step -> remember("step", step)));
    }
}
