package dev.sluice.trigger.form;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.trigger.form.FormPage.element;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DataGate;
import dev.sluice.data.DataReader;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.Event;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Variable;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Typed;
import dev.sluice.words.VisitorWords;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What has come of a submission so far: its progress, its result with its files, or that it failed.
 *
 * @param response a respond node's answer, which stands for the result
 */
record FormOutcome(FormVisit visit, DataGate data, DSLContext sql, Run run, Event.@Nullable Responded response) {
    private static final String RESPONSE = "response";

    /** Progress is asked for again and again, so it must not cost more as a run gets longer. */
    private static final int RECENT_ENTRIES = 1_000;

    /** A file of the result, under the name that its link has. */
    private record Download(String key, String name, Supplier<FileContent> content) {}

    static FormOutcome of(FormVisit visit, DataGate data, DSLContext sql, UUID run) {
        RunsRecord row = RunRows.find(sql, RUNS.ID.eq(run)).orElseThrow(() -> Failure.notFound("run", run));
        return new FormOutcome(
                visit,
                data,
                sql,
                RunRows.summary(row),
                row.getResponse() == null ? null : Json.read(row.getResponse(), Event.Responded.class));
    }

    boolean isUnderWay() {
        return response == null && !run.status().hasEnded();
    }

    String address() {
        return visit.link(Map.of(FormVisit.SUBMISSION, visit.submission()));
    }

    Element html() {
        VisitorWords words = visit.words();
        Element outcome = response != null
                ? responded(response)
                : switch (run.status()) {
                    case QUEUED, RUNNING -> progress(FormPage.outcome("working", words.get("working"), ""));
                    case WAITING ->
                        progress(FormPage.outcome("waiting", words.get("waiting"), words.get("waitingHelp")));
                    case SUCCEEDED -> result();
                    case FAILED ->
                        FormPage.outcome("failed", words.get("failed"), whyFailed(requireNonNull(run.error())));
                    case CANCELLED, SKIPPED -> FormPage.outcome("failed", words.get("failed"), words.get("cancelled"));
                };
        if (run.status() == Run.Status.WAITING && response == null && visit.guest() == null && awaitsCaller())
            outcome.appendElement("p")
                    .appendChild(element("a", "", words.get("yourApproval"))
                            .attr("href", "/approvals")
                            .attr("target", "_blank"));
        // In a frame, the browser shows another address.
        if (run.status() == Run.Status.WAITING && response == null)
            outcome.appendElement("p")
                    .appendChild(element("a", "", words.get("ownAddress"))
                            .attr("href", address())
                            .attr("target", "_blank"));
        if (!isUnderWay())
            outcome.appendElement("p")
                    .addClass("again")
                    .appendChild(element("a", "", words.get("again")).attr("href", visit.link(Map.of())));
        return outcome.attr("data-address", address());
    }

    private boolean awaitsCaller() {
        return sql.fetchExists(
                APPROVALS,
                APPROVALS.RUN_ID.eq(run.id()),
                APPROVALS.ANSWER.isNull(),
                DSL.cardinality(APPROVALS.APPROVERS).eq(0));
    }

    /** Only a user, who could read it in their run's log, is told a cause that the builder didn't write for callers. */
    private String whyFailed(Failure.Info error) {
        if (error.status() != null) return error.message();
        if (visit.guest() == null) return ErrorText.plain(error.message());
        return error.code().equals(Failure.DENIED)
                ? visit.words().get("denied")
                : visit.words().get("failedHelp");
    }

    /** With the latest value of each streamable name. */
    private Element progress(Element outcome) {
        Action action = visit.context().action();
        if (action.variables().stream().noneMatch(Variable::streamable)
                && action.dataSources().stream().noneMatch(DataSource::streamable)) return outcome;
        ObjectNode latest = Json.object();
        JournalReader journal = JournalReader.of(sql, run.id());
        int last = journal.end().stream().mapToInt(StoredEntry::seq).max().orElse(0);
        journal.events(Math.max(1, last - RECENT_ENTRIES))
                .filter(entry -> entry.flow() == null && entry.is(Event.ValueChanged.class))
                .map(entry -> entry.outcome(Event.ValueChanged.class))
                .forEach(changed -> latest.set(changed.name(), changed.value()));
        return outcome.appendChild(
                withValues(element("div", "values", "").attr("aria-live", "polite"), latest, Map.of()));
    }

    private Element result() {
        return withValues(FormPage.outcome("done", visit.words().get("done"), ""), Json.of(run.result()), downloads());
    }

    private Element withValues(Element outcome, JsonNode values, Map<String, List<Download>> files) {
        var html = new ValueHtml(visit, new Pickers(data, visit));
        Map<String, Typed> declared = new HashMap<>();
        for (Named one : visit.context().action().locals().declared())
            if (one instanceof Typed typed) declared.put(one.name(), typed);
        values.forEachEntry((name, value) -> {
            if (value.isNull() || List.of().equals(files.get(name))) return;
            Typed typed = declared.get(name);
            outcome.appendChild(element("h3", "", visit.labelOf(name)))
                    .appendChild(
                            files.containsKey(name)
                                    ? links(files.get(name))
                                    : typed != null
                                            ? html.of(typed, value)
                                            : visit.context()
                                                    .classOf(name)
                                                    .map(dataClass -> html.objects(dataClass, value))
                                                    .orElseGet(() -> html.any(value)));
        });
        return outcome;
    }

    private Element responded(Event.Responded answer) {
        boolean isRefusal = answer.status() >= 400;
        Element outcome =
                FormPage.outcome(isRefusal ? "failed" : "done", visit.words().get(isRefusal ? "failed" : "done"), "");
        if (answer.file() != null)
            return outcome.appendChild(links(requireNonNull(downloads().get(RESPONSE))));
        return outcome.appendChild(new ValueHtml(visit, new Pickers(data, visit))
                .any(Json.tryParse(answer.body()).orElse(Json.of(answer.body()))));
    }

    private Element links(List<Download> files) {
        Element list = element("ul", "files", "");
        files.forEach(file -> list.appendElement("li")
                .appendChild(element("a", "", file.name())
                        .attr(
                                "href",
                                visit.link(
                                        Map.of(FormVisit.SUBMISSION, visit.submission(), FormVisit.FILE, file.key())))
                        .attr("download", true)));
        return list;
    }

    FileContent file(String key) {
        return downloads().values().stream()
                .flatMap(List::stream)
                .filter(file -> file.key().equals(key))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("file", key))
                .content()
                .get();
    }

    /** By the data source that has them. A saved file is offered only while the caller may read it. */
    private Map<String, List<Download>> downloads() {
        if (response != null)
            return Map.of(RESPONSE, responseFile(response).stream().toList());
        Map<String, List<Download>> files = new LinkedHashMap<>();
        DataReader reader = data.insideFlow(visit.caller(), visit.schema());
        Json.of(run.result())
                .forEachEntry((source, objects) -> visit.context()
                        .classOf(source)
                        .filter(DataClass::isFile)
                        .ifPresent(dataClass -> {
                            List<String> saved = objects.valueStream()
                                    .filter(file -> !file.has(FormTrigger.CONTENT))
                                    .map(ObjectClass::idOf)
                                    .toList();
                            Map<String, JsonNode> readable = Failure.attempt(() -> reader.findByIds(dataClass, saved))
                                    .orElse(Map.of());
                            files.put(
                                    source,
                                    objects.valueStream()
                                            .filter(file -> file.has(FormTrigger.CONTENT)
                                                    || readable.containsKey(ObjectClass.idOf(file)))
                                            .map(file -> new Download(
                                                    source + "." + ObjectClass.idOf(file),
                                                    file.path("name").stringValue(),
                                                    () -> file.has(FormTrigger.CONTENT)
                                                            ? staged(
                                                                    file.path("name")
                                                                            .stringValue(),
                                                                    file.path("mimeType")
                                                                            .stringValue(),
                                                                    UUID.fromString(file.get(FormTrigger.CONTENT)
                                                                            .stringValue()))
                                                            : reader.content(
                                                                    dataClass,
                                                                    requireNonNull(
                                                                            readable.get(ObjectClass.idOf(file))),
                                                                    null)))
                                            .toList());
                        }));
        return files;
    }

    private Optional<Download> responseFile(Event.Responded answer) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(answer.headers());
        return Optional.ofNullable(answer.file()).map(content -> {
            String name = requireNonNullElse(
                    ContentDisposition.parse(headers.getOrDefault("Content-Disposition", "attachment"))
                            .getFilename(),
                    "download");
            return new Download(
                    RESPONSE,
                    name,
                    () -> staged(name, headers.getOrDefault("Content-Type", "application/octet-stream"), content));
        });
    }

    private FileContent staged(String name, String type, UUID content) {
        return new FileContent(name, type, data.copyOfStaged(content));
    }
}
