package dev.sluice.trigger.form;

import static dev.sluice.trigger.form.FormPage.element;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Guest;
import dev.sluice.access.SignIn;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.trigger.hook.HookBody;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.trigger.hook.Hooks;
import dev.sluice.trigger.hook.SentBody;
import dev.sluice.trigger.hook.UploadStarter;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.words.VisitorWords;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Serves the published forms: their pages, what is sent to them, and what comes of it. */
@Service
public class Forms {
    /** Most runs end by then, and their result comes with no page of progress between. */
    private static final Duration BRIEF_WAIT = Duration.ofSeconds(1);

    public sealed interface Answer {
        record Page(FormPage page) implements Answer {}

        record File(FileContent file) implements Answer {}
    }

    private final FormAccess access;
    private final DataGate data;
    private final Database database;
    private final Runner runner;

    Forms(FormAccess access, DataGate data, Database database, Runner runner) {
        this.access = access;
        this.data = data;
        this.database = database;
        this.runner = runner;
    }

    /** The form itself or, by the query, a search in one of its pickers, a submission's outcome or one of its files. */
    public Answer view(FormAccess.PublishedForm form, HookRequest request, @Nullable SignIn session) {
        FormVisit visit = access.toView(form, request, session);
        JsonNode query = request.query();
        if (query.has(FormVisit.SUBMISSION)) {
            FormOutcome outcome = outcome(visit).orElseThrow(() -> Failure.notFound("submission", visit.submission()));
            return query.has(FormVisit.FILE)
                    ? new Answer.File(outcome.file(Json.spliced(query.get(FormVisit.FILE))))
                    : new Answer.Page(page(form, visit, outcome, outcome.html()));
        }
        form.active().requireOn();
        var pickers = new Pickers(data, visit);
        Element part = query.has(FormVisit.PICKER)
                ? new FormHtml(visit, pickers, query, Map.of()).picker(Json.spliced(query.get(FormVisit.PICKER)))
                : FormHtml.blank(visit, pickers, query).form();
        return new Answer.Page(page(200, form, visit, part, null));
    }

    public FormPage submit(FormAccess.PublishedForm form, HookRequest request, Hooks.BodyReader reader)
            throws IOException {
        access.admitSubmission(form, request);
        FlowContext context = form.active().context();
        HookBody body = new SentBody(
                        request,
                        reader,
                        ArgumentReader.fileInputs(
                                context.action(), context.catalog().schema()))
                .parsed();
        FormVisit visit = access.toSubmit(form, request, body.value());
        var pickers = new Pickers(data, visit);
        FormInput input = FormInput.read(body.value(), visit, pickers);
        Optional<FormOutcome> earlier = outcome(visit);
        if (earlier.isEmpty() && !input.mistakes().isEmpty()) {
            // A new page can't have files chosen. The script keeps the page that has them.
            if (request.header("x-requested-with").isEmpty())
                body.files()
                        .keySet()
                        .forEach(
                                name -> input.mistakes().put(name, visit.words().get("chooseAgain")));
            return page(422, form, visit, new FormHtml(visit, pickers, body.value(), input.mistakes()).form(), null);
        }
        // The token may have been renewed since the first try.
        List<Object> sent = List.of(
                input.values(),
                HexFormat.of().formatHex(new HookBody(Json.NULL, true, () -> null, body.files()).hash()));
        IdempotencyKey key = requireNonNull(IdempotencyKey.forRequest(() -> sent, visit.submission(), whose(visit)));
        if (earlier.isPresent()) {
            Element html = earlier.get().html();
            if (Failure.attempt(() -> key.run(database.sql())).isEmpty())
                html.prependChild(element("p", "notice", visit.words().get("sentAlready")));
            return page(form, visit, earlier.get(), html);
        }
        RunHandle run = start(visit, input, body, key);
        run.awaitBriefly(BRIEF_WAIT);
        FormOutcome outcome = FormOutcome.of(visit, data, database.sql(), run.id());
        return page(form, visit, outcome, outcome.html());
    }

    private RunHandle start(FormVisit visit, FormInput input, HookBody body, IdempotencyKey key) {
        Action action = visit.context().action();
        DataWriter writer = data.insideFlow(visit.caller(), visit.schema());
        ArgumentReader arguments = ArgumentReader.fromOutside(action, visit.schema(), visit.caller(), writer);
        boolean isPublic = visit.trigger().isPublic();
        Arguments params = arguments
                .read(input.values(), ValueType.Spelling.EXACT, "")
                .from(isPublic ? CallerProvenance.giving(action, Label.OUTSIDE) : null);
        Guest guest = visit.guest();
        RunOrigin origin = visit.active()
                .origin(
                        "the form " + FormTrigger.PREFIX + visit.trigger().path()
                                + (guest == null ? "" : ", by " + Texts.shorten(guest.name(), 100)),
                        Map.of(
                                FormTrigger.MARK,
                                guest == null
                                        ? Json.of(FormVisit.SUBMISSION + "=" + visit.submission())
                                        : Json.of(true)))
                .onBehalfOf(guest);
        return new UploadStarter(data, runner)
                .start(
                        new RunInput(
                                visit.account(),
                                visit.context(),
                                params,
                                isPublic ? origin.under(origin.policy().forAnyone()) : origin),
                        key,
                        body.files(),
                        arguments,
                        writer);
    }

    private static Object[] whose(FormVisit visit) {
        return new Object[] {visit.active().realm(), visit.caller().id()};
    }

    /** Only for whoever sent it. */
    private Optional<FormOutcome> outcome(FormVisit visit) {
        return requireNonNull(IdempotencyKey.of(visit.submission(), whose(visit)))
                .run(database.sql())
                .map(run -> FormOutcome.of(visit, data, database.sql(), run.id()));
    }

    private static FormPage page(FormAccess.PublishedForm form, FormVisit visit, FormOutcome outcome, Element html) {
        return page(
                outcome.isUnderWay() ? 202 : 200, form, visit, html, outcome.isUnderWay() ? outcome.address() : null);
    }

    private static FormPage page(
            int status, FormAccess.PublishedForm form, FormVisit visit, Element part, @Nullable String refresh) {
        VisitorWords words = visit.words();
        return new FormPage(status, words, words.get("label"), List.of(part), form.framedBy(), refresh);
    }
}
