package dev.sluice.upgrade;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.model.Model;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Where 0.2.0 behaves differently from 0.1.0, each with a test for the flows that it may affect. CHANGELOG.md has the details. */
final class BehaviourChanges {
    record Change(String title, String step, Predicate<PublishedFlow> touches) {}

    private BehaviourChanges() {}

    /** @param hasCostAllowances whether any role, user or flow has a monthly maxCost */
    static List<Change> all(boolean hasCostAllowances) {
        return List.of(
                new Change(
                        "Outside text can't choose where an agent's calls go",
                        "A recipient, host or link that only outside text names needs a person's yes, and fails with nobody to ask. Pin it, mark its source as trusted, or list it in allowTargets.",
                        flow -> flow.actions()
                                .anyMatch(context -> Shapes.all(ListedTool.class, context.action())
                                        .anyMatch(tool -> tool.isWayOut(context)))),
                new Change(
                        "A save fails if someone else changed the value first",
                        "It throws conflict. Use add for counters, oneAtATime to take turns, or onConflict overwrite where the last write should win.",
                        flow -> flow.has("deleteObjects")
                                || (flow.has("readObjects")
                                        && flow.parts("persistObjects").anyMatch(node -> node.has("upsertBy")))
                                || (flow.saves()
                                        && (flow.has("updateObjects")
                                                || flow.dataTools("update")
                                                        .findAny()
                                                        .isPresent()))),
                new Change(
                        "A caller's objects show what a called action saves",
                        "To keep an earlier value, put it in a variable before the call.",
                        flow -> flow.actions()
                                .anyMatch(context -> Shapes.all(MayCallActions.class, context.action())
                                        .flatMap(call -> call.reached(context))
                                        .anyMatch(called -> called.action().dataSources().stream()
                                                .anyMatch(DataSource::input)))),
                new Change(
                        "Approval guards an agent's changes, whoever saves them",
                        "A run may ask for approval when its agent ends, and what is denied is never saved.",
                        flow -> flow.dataTools("create", "update", "replace", "persist")
                                        .anyMatch(tool -> Stream.of("approval", "highRisk", "rules")
                                                .anyMatch(tool::has))
                                && flow.has("persistObjects", "runAction", "runFlow", "action", "flow")),
                new Change(
                        "Agents are reminded of unsaved changes",
                        "That can take one more model call, and the run and the chat report what stays unsaved.",
                        flow -> flow.dataTools("create", "update", "replace")
                                .anyMatch(tool -> !flow.persists(tool.path("dataSource")))),
                new Change(
                        "A read with no grant fails",
                        "It throws permission. A role that may run these flows has no grant to read a class that they read, so give it one.",
                        flow -> flow.actions().anyMatch(BehaviourChanges::readsWithoutAGrant)),
                new Change(
                        "Memory is personal by default",
                        "What a person has an agent remember is theirs alone. To share it between callers, set personal to false.",
                        flow -> flow.parts("memory").anyMatch(tool -> tool.has("write") && !tool.has("personal"))),
                new Change(
                        "Agents' code sees only the ticked properties",
                        "Tick what the code needs on the agent's data or file tool.",
                        flow -> flow.parts("code").anyMatch(tool -> tool.has("dataSources"))
                                && flow.has("dataSource", "files")),
                new Change(
                        "A secret in a body is sent as its value",
                        "Check that these flows should send it, and give the secret its hosts.",
                        flow -> Shapes.all(
                                        SecretFinder.Sender.class,
                                        flow.version().flow())
                                .flatMap(sender -> sender.secrets().stream())
                                .anyMatch(secrets -> !secrets.places().isEmpty())),
                new Change(
                        "Flow and MCP tools offer only what they offer today",
                        "Tick an action or a tool that is added later.",
                        flow -> flow.parts("flow").anyMatch(tool -> !tool.has("actions"))
                                || flow.parts("mcp", "discover").anyMatch(tool -> !tool.has("only"))),
                new Change(
                        "Some mistakes are refused on save",
                        "These flows have one, and go on being served. Open each in the designer, which says how to mend it. A rule that reads an unknown argument blocks its call.",
                        flow -> !CheckedFlow.of(flow.document(), flow.snapshot(), SchemaChanges.NONE, Optional.empty())
                                .mistakes()
                                .isEmpty()),
                new Change(
                        "Operators on $decimal calculate exactly",
                        "$decimal(x) + 1 gives a sum. Use toString() where text is meant.",
                        flow -> flow.mentions("\\$decimal")),
                new Change(
                        "A cost budget needs a price",
                        "Under a cost budget, a call to a model with no price fails. Give each model its price, or 0 if it is free.",
                        flow -> (hasCostAllowances
                                        || flow.parts("agent")
                                                .anyMatch(agent ->
                                                        agent.path("limits").has("maxCost")))
                                && flow.models().anyMatch(model -> !model.hasPrice())),
                new Change(
                        "A boolean that was never set counts as false",
                        "That holds in filters, bindings and grants, so check any grant with eq false. isEmpty still finds the unset ones.",
                        flow -> flow.properties()
                                .anyMatch(property ->
                                        property.type() == Type.BOOLEAN && !property.list() && !property.required())),
                new Change(
                        "Formulas in written CSV files are made text",
                        "A program that reads such a file finds an apostrophe before a cell that begins with =, +, - or @ and is no number.",
                        flow -> (flow.has("createFile", "respond") && flow.mentions("(?i)csv|tsv|tab-separated"))
                                || flow.parts("code").anyMatch(tool -> tool.has("dataSources"))
                                || flow.dataTools("create")
                                        .anyMatch(tool ->
                                                tool.path("type").stringValue().equals("files"))),
                new Change(
                        "A file that a flow makes is what its name says",
                        "The content of a .pdf is Markdown, and text under a name such as .xlsx or .docx is refused. Give rows for a workbook.",
                        flow -> flow.parts("createFile")
                                .anyMatch(
                                        node -> node.has("content")
                                                && Json.spliced(node.path("name"))
                                                        .matches(
                                                                "(?is).*\\.(pdf|xlsx|docx|pptx|od[tsp]|zip|gz|png|jpe?g|gif|webp)"))),
                new Change(
                        "Data changes queue their runs while a trigger is off",
                        "They start when it is turned on, unless you tick Skip them. Archive a trigger that is off for good.",
                        flow -> flow.has("dataChange")),
                new Change(
                        "An automation retries steps inside a try",
                        "A catch gets a passing fault only once the trigger's retries are used up, after about 22 minutes. Lower retries where it should come sooner.",
                        flow -> flow.has("try") && flow.has("schedule", "dataChange")),
                new Change(
                        "Schedules follow time zones",
                        "One that names no zone follows the installation's once you set that, so write UTC on any that must stay. A schedule's date filters use its zone.",
                        flow -> flow.has("schedule")),
                new Change(
                        "A token for another audience is refused",
                        "A trigger with a JWKS URL and no audience takes only tokens that have no aud. Set its audience.",
                        flow -> flow.parts("jwt").anyMatch(auth -> auth.has("jwksUrl") && !auth.has("audience"))),
                new Change(
                        "Only a flow's editors can add skills that match its pattern",
                        "Make the builders who add them editors of the flow.",
                        flow -> flow.parts("skills")
                                .anyMatch(tool -> Json.text(tool).matches(".*\\w-?\\*.*"))),
                new Change(
                        "Credentials in tests are replaced on export",
                        "Earlier exports of these flows may hold tokens or passwords that their tests recorded. Change those.",
                        flow -> flow.hasTests() && flow.has("http", "callMcp", "mcp")));
    }

    private static boolean readsWithoutAGrant(FlowContext context) {
        Stream<DataClass> watched = Trigger.watchedBy(context.action())
                .flatMap(named -> context.catalog().schema().find(named.name()).stream());
        // A private action reads as whoever may run the others.
        List<String> roles = (context.action().isPrivate()
                        ? context.flow().actions().stream()
                        : Stream.of(context.action()))
                .flatMap(action -> action.runBy().stream())
                .filter(role -> !role.equals("admin"))
                .toList();
        return Stream.concat(RunAs.readIn(context), watched)
                .filter(dataClass -> !dataClass.isBuiltIn())
                .anyMatch(dataClass -> !dataClass.definition().permissions().stream()
                        .filter(grant -> grant.operations().contains(Grant.Operation.READ))
                        .map(Grant::role)
                        .toList()
                        .containsAll(roles));
    }

    /** A published flow, with the queries that those tests need. Nodes and tools are found by their type's name. */
    record PublishedFlow(
            CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, JsonNode document, boolean hasTests) {
        String name() {
            return version.flow().name();
        }

        /** Its nodes, tools and triggers of these types. */
        Stream<JsonNode> parts(String... types) {
            return within(document)
                    .filter(part -> List.of(types).contains(part.path("type").stringValue("")));
        }

        private static Stream<JsonNode> within(JsonNode json) {
            return Stream.concat(Stream.of(json), json.valueStream().flatMap(PublishedFlow::within));
        }

        boolean has(String... types) {
            return parts(types).findAny().isPresent();
        }

        /** Its data and file tools that have one of these operations. */
        Stream<JsonNode> dataTools(String... operations) {
            return parts("dataSource", "files")
                    .filter(tool -> tool.path("operations")
                            .valueStream()
                            .map(Json::spliced)
                            .anyMatch(List.of(operations)::contains));
        }

        boolean saves() {
            return has("persistObjects") || dataTools("persist").findAny().isPresent();
        }

        boolean persists(JsonNode dataSource) {
            return parts("persistObjects")
                    .anyMatch(node -> node.path("dataSources").values().contains(dataSource));
        }

        boolean mentions(String regex) {
            return Pattern.compile(regex).matcher(Json.text(document)).find();
        }

        Stream<FlowContext> actions() {
            return version.flow().actions().stream().map(action -> FlowContext.of(snapshot, version, action));
        }

        Stream<Property> properties() {
            return Shapes.all(ClassRef.class, version.flow())
                    .flatMap(used -> snapshot.schema().find(used.name()).stream())
                    .flatMap(dataClass -> dataClass.definition().properties().stream());
        }

        Stream<Model> models() {
            return Shapes.all(ModelRef.class, version.flow())
                    .flatMap(used -> Stream.ofNullable(snapshot.models().get(used.name())));
        }
    }
}
