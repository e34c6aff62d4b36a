package dev.sluice.nodes.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.Formulas;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.nodes.data.ChosenFiles;
import dev.sluice.nodes.data.StagedFile;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "respond",
        icon = "reply",
        group = "Call and wait",
        order = 6,
        help =
                "Answers the HTTP trigger's caller now, while the run goes on. It does nothing if they have had an answer, or if no HTTP trigger started the run.")
record Respond(
        @Range(min = 200, max = 599) @Default("200") Binding<Integer> status,
        HttpFields headers,

        @Help("Sent as JSON. Text is sent as it is, with its bindings escaped for the Content-Type.") @Nullable
        Binding<JsonNode> body,

        @Help("In place of a body: a data source of a file class, whose file is sent as a download.") @OfFiles @Nullable
        DataSourceRef files,

        @Help(ChosenFiles.HELP) @VisibleWhen(setting = "files", isNot = "") @Nullable
        Binding<JsonNode> file)
        implements NodeType, Checked {
    /** The answer comes from the address of the screens, so a flow must not get at their cookies or loosen their protection. */
    private static final Pattern OURS = Pattern.compile(
            "(?i)set-cookie|clear-site-data|content-security-policy|x-content-type-options|service-worker-allowed|content-length|transfer-encoding|connection|sluice-run-id");

    @Override
    public String run(Frame frame) {
        StagedFile copy = files == null ? null : copy(files, frame);
        return String.valueOf(frame.step("respond", Event.Responded.class, scope -> response(copy, scope))
                .status());
    }

    /** The run goes on while its caller reads, and may change or delete the file. */
    private StagedFile copy(DataSourceRef from, Frame frame) {
        DataClass dataClass = frame.context().classOf(from.name()).orElseThrow();
        TrackedObject chosen = frame.step("file", TrackedObject.class, scope -> ChosenFiles.one(from, file, scope));
        return frame.call(
                "copy",
                StagedFile.class,
                context -> StagedFile.of(chosen.streamedContent(dataClass, context.reads()), context));
    }

    private Event.Responded response(@Nullable StagedFile copy, Scope scope) {
        Map<String, String> sent = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (copy != null) {
            sent.put("Content-Type", copy.facts().path("mimeType").stringValue());
            sent.put(
                    "Content-Disposition",
                    ContentDisposition.attachment()
                            .filename(copy.facts().path("name").stringValue(), UTF_8)
                            .build()
                            .toString());
        }
        for (HttpFields.Field header : headers.resolve(scope, false)) {
            if (OURS.matcher(header.name()).matches())
                throw Failure.validation("A flow can't set the header %s.".formatted(header.name()));
            sent.put(header.name(), HttpRequest.headerLine(header.name(), header.text()));
        }
        if (copy != null
                && opensAsSheet(sent)
                && !Formulas.isSheetName(copy.facts().path("name").stringValue())
                && !Formulas.isSheetType(copy.facts().path("mimeType").stringValue()))
            throw Failure.validation(
                    "%s can't be sent as CSV, as a spreadsheet would then run any formula in it. Create the file under that name."
                            .formatted(copy.facts().path("name").stringValue()));
        Optional<HttpBody> payload =
                body == null ? Optional.empty() : HttpBody.of(body, sent.getOrDefault("Content-Type", ""), scope);
        payload.ifPresent(given -> sent.put("Content-Type", given.type()));
        return new Event.Responded(
                scope.resolve(status),
                sent,
                payload.map(given -> scope.format() == RunFormat.V1 ? given.text() : escaped(given.text(), sent))
                        .orElse(""),
                copy == null ? null : copy.content());
    }

    private static boolean opensAsSheet(Map<String, String> headers) {
        return Formulas.isSheetType(headers.getOrDefault("Content-Type", ""))
                || Stream.of(headers.getOrDefault("Content-Disposition", "").split("[\";]"))
                        .anyMatch(Formulas::isSheetName);
    }

    /** Without formulas, where it would open in a spreadsheet. */
    private static String escaped(String text, Map<String, String> headers) {
        String typeAndName =
                headers.getOrDefault("Content-Type", "") + " " + headers.getOrDefault("Content-Disposition", "");
        return opensAsSheet(headers)
                ? Formulas.escape(text, typeAndName.matches("(?i).*(tab-separated|[./]tsv\\b).*"))
                : text;
    }

    @Override
    public void check(Check check) {
        if (files != null && body != null) check.problem(body, "An answer is a body or a file, and not both.");
        if (files == null && file != null)
            check.problem(file, "This chooses among files, so name their data source there.");
        if (headers.hasSecrets()) check.problem(headers, "A secret is never sent to a caller.");
        if (body != null) new SecretFinder(body, false).refuse(check, "A secret is never sent to a caller.");
    }

    @Override
    public String summary() {
        return status.toString();
    }
}
