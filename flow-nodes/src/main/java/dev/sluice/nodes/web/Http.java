package dev.sluice.nodes.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.ConnectionRef;
import dev.sluice.effect.HttpEffect;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.AddsNames;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.nodes.data.ChosenFiles;
import dev.sluice.nodes.data.StagedFile;
import dev.sluice.script.Env;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "http",
        label = "HTTP request",
        icon = "globe",
        group = "Call and wait",
        order = 4,
        help =
                "Calls a web address, also with OAuth, and can download or upload a file. An answer of 400 or above throws http, with the answer in the error's details.")
record Http(
        @Default("GET") Binding<Method> method,

        @Help(
                "A binding is percent-encoded, unless the address starts with it. With a connection that has a baseUrl, it can start with /.")
        Binding<String> url,

        @Help("A list repeats its name, and null is left out. A secret is { \"secret\": \"NAME\" }.")
        HttpFields query,

        @Help(
                "A secret is { \"secret\": \"NAME\", \"prefix\": \"Bearer \" }, with \"personal\": true for each caller's own.")
        HttpFields headers,

        @Help(
                "Sent as JSON, or as a form, plain or multipart, if Content-Type says so. Text is sent as it is, with its bindings escaped for that type. Any value in it can be a secret, written as in headers.")
        @Nullable
        Binding<JsonNode> body,

        @Help(
                "Gets { status, headers, body }. A body that is no text is { mimeType, size, base64 }. With paging it is the items of all pages, and with saveTo the new file.")
        @ResultType(Type.JSON)
        @Nullable
        VariableRef into,

        @Help("Signs the request in.") @Nullable ConnectionRef connection,

        @Help(AccountRef.HELP) @VisibleWhen(setting = "connection", isNot = "")
        AccountRef account,

        @Help("For each attempt, redirects included.") @Range(aboveMin = true, max = 3_600) @Default("30")
        Binding<BigDecimal> timeoutSeconds,

        @Help(
                "Sending it twice does no harm, so it is sent again after a crash or a broken connection. Left out, that holds for GET and HEAD.")
        @Nullable
        Binding<Boolean> repeatable,

        @Help(
                "It changes nothing although it is no GET, such as a search. A rehearsal then really sends it, and it is repeatable.")
        @VisibleWhen(setting = "method", isNot = "GET")
        boolean readOnly,

        @Help(
                "Where an answer has the text of an error, such as error.message or errors.0.message. That goes into the error's message, and an answer that has one throws even if its status is 200.")
        List<String> errorAt,

        @Heading("Files")
        @Help("A data source of a file class, which gets the answer as a new file. It is saved when that is persisted.")
        @OfFiles
        @Nullable
        DataSourceRef saveTo,

        @Help(
                "The new file's name, or an object with its name and properties. Left out, the answer or the address gives the name.")
        @VisibleWhen(setting = "saveTo", isNot = "")
        @Nullable
        Binding<JsonNode> saveAs,

        @Help(
                "A data source of a file class. Its file is the body. With a body, or a multipart Content-Type, each of its files is a part.")
        @OfFiles
        @Nullable
        DataSourceRef files,

        @Help(ChosenFiles.HELP) @VisibleWhen(setting = "files", isNot = "") @Nullable
        Binding<JsonNode> file,

        @Help("The name of each file's part.") @VisibleWhen(setting = "files", isNot = "") @Default("file")
        String fileField,

        @Heading("Paging") @Default("{}") HttpPaging paging,
        @Heading("Retry") @Default("{}") Retry retry)
        implements NodeType, Checked, SecretFinder.Sender, MovesValues, AddsNames {
    private static final int ATTEMPTS_FOR_A_PAGE = 5;

    enum Method {
        GET,
        POST,
        PUT,
        PATCH,
        DELETE,
        HEAD,
        OPTIONS
    }

    record Retry(
            @Help(
                    "In all: left out, 1, or 5 for each page. The pause between them doubles from half a second, or is what Retry-After asks for.")
            @Range(min = 1, max = 10)
            @Nullable
            Binding<Integer> attempts,

            @Help("The statuses that are worth another attempt.") @Default("[429, 502, 503, 504]")
            Binding<List<Integer>> on,

            @Help(
                    "An error whose body has one of these as a reason counts as 429. Google answers 403 with rateLimitExceeded.")
            List<String> rateLimitReasons) {}

    @Override
    public String run(Frame frame) {
        HttpCall call = frame.step("request", HttpCall.class, this::resolve);
        if (paging.isOn()) return new PageReader(paging, call, body, frame).readInto(requireNonNull(into));
        HttpOutcome outcome = call.send(frame);
        if (into != null || saveTo != null)
            frame.step("into", scope -> keep(call.answer(outcome), outcome.file(), scope));
        return String.valueOf(outcome.status());
    }

    private void keep(ObjectNode answer, @Nullable StagedFile download, Scope scope) {
        if (saveTo != null && download != null) {
            DataSourceAccess source = scope.source(saveTo.name());
            TrackedObject saved =
                    download.asObject(source, StagedFile.values(saveAs, scope).without("name"), scope);
            source.add(List.of(saved));
            answer.set("body", saved.object());
        }
        if (into != null) scope.set(into.name(), answer, ValueType.Spelling.EXACT);
    }

    private HttpCall resolve(Scope scope) {
        Method verb = scope.resolve(method);
        List<HttpFields.Field> sent = headers.resolve(scope, false);
        String type = HttpCall.typeIn(sent);
        HttpUpload upload = files == null ? null : upload(files, type, scope);
        if (upload != null && upload.boundary() == null && type.isEmpty())
            sent = HttpCall.withType(
                    sent, upload.files().getFirst().object().path("mimeType").stringValue());
        Optional<HttpBody> payload = payload(type, upload, scope);
        var call = new HttpCall(
                verb,
                UrlTemplate.of(url, connection, scope),
                query.resolve(scope, true),
                sent,
                null,
                null,
                scope.resolve(timeoutSeconds),
                repeatable == null ? readOnly || verb == Method.GET || verb == Method.HEAD : scope.resolve(repeatable),
                requireNonNullElse(scope.resolveIfSet(retry.attempts()), paging.isOn() ? ATTEMPTS_FOR_A_PAGE : 1),
                scope.resolve(retry.on()),
                connection == null ? null : new HttpEffect.Via.Connection(connection.name(), account.name()),
                upload,
                saveTo == null
                        ? null
                        : new HttpDownload(
                                StagedFile.values(saveAs, scope).path("name").stringValue(null)),
                readOnly,
                errorAt,
                retry.rateLimitReasons());
        return payload.map(call::withBody).orElse(call);
    }

    private HttpUpload upload(DataSourceRef from, String type, Scope scope) {
        List<TrackedObject> chosen = ChosenFiles.all(from, file, scope);
        ChosenFiles.requireSome(chosen, from);
        boolean isMultipart = HttpBody.media(type).startsWith("multipart/");
        if (body != null && !type.isEmpty() && !isMultipart)
            throw Failure.validation(
                    "With both a body and files, the Content-Type must be a multipart one, or be left out.");
        // Whoever made a file could not know a new id, so no file has the boundary in it.
        return body != null || isMultipart
                ? new HttpUpload(from.name(), chosen, scope.newId().toString().replace("-", ""), fileField)
                : new HttpUpload(
                        from.name(),
                        List.of(ChosenFiles.only(chosen, from, ", or set Content-Type to multipart/form-data")),
                        null,
                        fileField);
    }

    private Optional<HttpBody> payload(String type, @Nullable HttpUpload upload, Scope scope) {
        String boundary = upload == null ? null : upload.boundary();
        if (boundary == null) return body == null ? Optional.empty() : HttpBody.of(body, type, scope);
        return Optional.of(HttpBody.beforeFiles(
                body == null ? new HttpBody.Value(type, Json.NULL, Map.of()) : HttpBody.Value.of(body, type, scope),
                boundary));
    }

    @Override
    public FlowContext contextOf(String setting, FlowContext outer) {
        return setting.equals("paging") ? outer.adding(HttpPaging.PAGE) : outer;
    }

    @Override
    public boolean hasBoundHost() {
        Template template = Template.parsed(url.template()).orElse(null);
        if (template == null) return false;
        // The installation's values are an admin's word, like a host that is written out.
        var before = new StringBuilder();
        for (int i = 0; i < template.expressions().size(); i++) {
            before.append(template.texts().get(i));
            if (!Env.isValue(template.expressions().get(i)))
                // A value that is followed by // is only the scheme.
                return before.toString().matches("(?is)(https?://(host(://?|//))?[^/?#]*)?");
            before.append(before.isEmpty() ? "https://host" : "host");
        }
        return false;
    }

    @Override
    public Optional<SecretFinder> secrets() {
        return Optional.ofNullable(body).map(given -> new SecretFinder(given, false));
    }

    @Override
    public void check(Check check) {
        secrets().ifPresent(secrets -> secrets.check(check));
        if (!url.toString().matches("(?is)(\\{\\{|https?://).*")
                && !(connection != null && UrlTemplate.isRelative(url)))
            check.problem(url, "An address starts with https:// or http://.");
        if (files != null && method.toString().matches("GET|HEAD"))
            check.problem(this, "method", "Files are sent with POST, PUT or PATCH.");
        if (files == null && file != null)
            check.problem(file, "This chooses among files, so name their data source there.");
        if (!paging.isOn()) return;
        if (into == null) check.problem(this, "into", "With paging, choose the variable that gets the items.");
        if (saveTo != null || files != null)
            check.problem(paging, "by", "Paging is for lists, and can't go with files.");
        if (paging.inBody() && body == null) check.problem(paging, "inBody", "The request has no body.");
    }

    @Override
    public String summary() {
        return method + " " + url.toString().replaceFirst("^https?://", "");
    }

    @Override
    public void describe(DataFlow flow) {
        flow.requests(url);
        if (!readOnly && !method.toString().matches("GET|HEAD")) flow.sends();
        if (saveTo != null) flow.fills(saveTo.name(), List.of());
        if (paging.isOn()) flow.fills(HttpPaging.PAGE, List.of());
    }
}
