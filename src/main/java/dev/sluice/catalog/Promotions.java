package dev.sluice.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.connect.OtherInstallation;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Places;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies what is live here to another installation. That one works out the plan, and refuses if it is no longer the one that was shown. */
@Service
public class Promotions {
    private static final int MAX_FLOWS = 500;
    private static final int MAX_PAGES = 100;
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    /** A sentence that names an option, such as drop=true. */
    private static final Pattern API_ADVICE = Pattern.compile("(?<=\\.) [^.]{0,200}\\w=true[^.]{0,200}\\.");

    @SchemaName("Promoted")
    public record Selection(
            @Help("Its flows, which then are that project's only ones there.") @Name @Nullable
            String project,

            @Help("In place of a project: published flows, which bring all that they use.")
            List<String> flows) {}

    /** As those of an apply. */
    public record Options(boolean drop, boolean force, boolean createAccounts) {}

    /**
     * @param plan as an apply gives it, also when it is refused
     * @param inWords the same for a screen, which has neither the bundle's paths nor the API's options
     * @param refusal why it was not applied, or would not be
     */
    public record Outcome(
            OtherInstallations.Identity at,
            JsonNode plan,
            JsonNode inWords,
            @Nullable Failure refusal) {}

    private final Database database;
    private final Catalog catalog;
    private final Exports exports;
    private final OtherInstallations installations;

    Promotions(Database database, Catalog catalog, Exports exports, OtherInstallations installations) {
        this.database = database;
        this.catalog = catalog;
        this.exports = exports;
        this.installations = installations;
    }

    /** Changes nothing. */
    public Outcome plan(User caller, String installation, Selection selection, Options options)
            throws InterruptedException {
        OtherInstallation other = installations.get(caller, installation);
        try {
            return send(other, withRenames(other, bundle(caller, selection)), options, "dryRun=true");
        } catch (IOException e) {
            throw OtherInstallations.unreachable(other, e);
        }
    }

    /** @param planId of the plan that the caller has seen */
    public Outcome promote(User caller, String installation, Selection selection, Options options, String planId)
            throws InterruptedException {
        OtherInstallation other = installations.get(caller, installation);
        if (!planId.matches(markOf(other) + "\\w{1,64}"))
            throw Failure.conflict(
                    "Nothing was promoted, as that plan was not made for the address that %s has now. Ask for the plan again."
                            .formatted(other.name()));
        JsonNode bundle = withRenames(other, bundle(caller, selection));
        try {
            Outcome outcome = send(
                    other,
                    bundle,
                    options,
                    "plan=" + planId.substring(markOf(other).length()));
            if (outcome.refusal() == null) audit(caller, other, selection, "");
            return outcome;
        } catch (IOException e) {
            audit(caller, other, selection, "; no answer came");
            throw new Failure(
                    Failure.HTTP,
                    "No answer came from %s: %s. It has applied either all of this or none, and a new plan shows which."
                            .formatted(other.name(), e.getMessage()));
        }
    }

    /** Goes in front of the other's id for a plan, as two installations that are alike would give the same one. */
    private static String markOf(OtherInstallation other) {
        return DigestUtils.sha256Hex(other.url()).substring(0, 8);
    }

    private JsonNode bundle(User caller, Selection selection) {
        if ((selection.project() == null) == selection.flows().isEmpty())
            throw Failure.validation("Give either a project or some flows.");
        if (selection.flows().size() > MAX_FLOWS)
            throw Failure.limit("At most %d flows can be named. Put them in a project.".formatted(MAX_FLOWS));
        if (selection.project() == null) return exports.live(caller, selection.flows());
        JsonNode bundle = exports.of(caller, selection.project(), false);
        if (bundle.path("flows").isEmpty())
            throw Failure.conflict(
                    "The project %s has no published flow, so promoting it would retire all of its flows there."
                            .formatted(selection.project()));
        return bundle;
    }

    /** Otherwise what has been renamed here would be new and empty there, beside the old one or in its place. */
    private JsonNode withRenames(OtherInstallation other, JsonNode bundle) throws InterruptedException {
        var formerNames = new FormerNames(database.sql(), catalog.snapshot().schema());
        if (formerNames.isEmpty()) return bundle;
        // It says best what is wrong with an installation that can't be used.
        var _ = installations.identify(other);
        String project = bundle.path("project").stringValue("");
        Set<String> flows = new HashSet<>();
        Set<String> listed = Set.copyOf(bundle.path("flows")
                .valueStream()
                .map(flow -> flow.path("name").stringValue(""))
                .toList());
        for (JsonNode flow : list(other, "flows")) {
            String name = flow.path("name").stringValue("");
            // Another project's flow only happens to have a former name.
            if (project.isEmpty()
                    || listed.contains(name)
                    || flow.path("project").stringValue(project).equals(project)) flows.add(name);
        }
        Map<String, Set<String>> classes = new HashMap<>();
        for (JsonNode one : list(other, "classes"))
            classes.put(
                    one.path("name").stringValue(""),
                    Set.copyOf(one.path("properties")
                            .valueStream()
                            .map(Json::spliced)
                            .toList()));
        return formerNames.withThoseOf(new FormerNames.Elsewhere(flows, classes), bundle);
    }

    private List<JsonNode> list(OtherInstallation other, String route) throws InterruptedException {
        List<JsonNode> items = new ArrayList<>();
        String query = "?limit=" + Page.MAX_SIZE;
        try {
            for (int page = 0; page < MAX_PAGES; page++) {
                JsonNode body = installations
                        .send(other, "GET", route + query, null, TIMEOUT)
                        .body();
                if (!body.path("items").isArray()) break;
                body.path("items").forEach(items::add);
                if (!body.path("next").isString()) return items;
                query = "?limit=%d&after=%s"
                        .formatted(
                                Page.MAX_SIZE,
                                URLEncoder.encode(body.path("next").stringValue(), UTF_8));
            }
        } catch (IOException e) {
            throw OtherInstallations.unreachable(other, e);
        }
        throw new Failure(
                Failure.HTTP, "%s doesn't list its %s, so nothing was sent to it.".formatted(other.name(), route));
    }

    private Outcome send(OtherInstallation other, JsonNode bundle, Options options, String query)
            throws IOException, InterruptedException {
        OtherInstallations.Identity at = installations.identify(other);
        OtherInstallations.Answer answer = installations.send(
                other,
                "POST",
                "apply?%s&keepModels=true&drop=%s&force=%s&createAccounts=%s"
                        .formatted(query, options.drop(), options.force(), options.createAccounts()),
                bundle,
                TIMEOUT);
        Failure refusal = answer.status() == 200
                ? null
                : new Failure(
                        switch (answer.status()) {
                            case 403 -> Failure.PERMISSION;
                            case 409 -> Failure.CONFLICT;
                            case 422 -> Failure.VALIDATION;
                            default -> Failure.HTTP;
                        },
                        "%s refuses this: %s"
                                .formatted(
                                        other.name(),
                                        Texts.shorten(
                                                answer.body().path("detail").stringValue("It gives no reason."),
                                                2_000)));
        if (refusal != null && !answer.body().path("plan").isObject()) throw refusal;
        ObjectNode plan = (refusal == null ? answer.body() : answer.body().get("plan")).asObject();
        if (plan.has("planId"))
            plan.put("planId", markOf(other) + plan.path("planId").asString(""));
        return new Outcome(at, plan, inWords(plan, new Places(Bundle.class, bundle)), refusal);
    }

    private static JsonNode inWords(JsonNode plan, Places places) {
        JsonNode worded = plan.deepCopy();
        for (String list : List.of("refusals", "warnings"))
            for (JsonNode one : worded.path(list)) {
                String message =
                        API_ADVICE.matcher(one.path("message").stringValue("")).replaceAll("");
                Problem told = places.inWords(new Problem(one.path("path").stringValue(""), message));
                one.asObject().put("path", told.path()).put("message", told.message());
            }
        return worded;
    }

    private void audit(User caller, OtherInstallation other, Selection selection, String remark) {
        Audit.add(
                database.sql(),
                caller.name(),
                Audit.Action.FLOW_PROMOTED,
                other.name(),
                "to %s%s; %s"
                        .formatted(
                                other.url(),
                                remark,
                                selection.project() == null
                                        ? Audit.listing("flows", selection.flows())
                                        : "project: " + selection.project()));
    }
}
