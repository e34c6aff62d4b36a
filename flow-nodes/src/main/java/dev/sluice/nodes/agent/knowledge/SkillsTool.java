package dev.sluice.nodes.agent.knowledge;

import dev.sluice.data.Query;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.data.classes.Property;
import dev.sluice.data.knowledge.Skill;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.flow.setting.SkillName.UsesSkills;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "skills",
        icon = "graduation-cap",
        help =
                "Tells the agent of skills by name and description, and lets it load one's instructions when it needs them.")
record SkillsTool(
        @Help(
                "Their names. One that ends in * stands for all that start so, such as support-*. Once the flow is published, only its editors can add such a skill.")
        List<SkillName> skills,

        @Help("Also lets it add skills under these names, and change those that are open to agents.")
        boolean edit)
        implements Tool, UsesSkills, Checked {
    private static final int MAX_SKILLS = 200;

    /** @param open agents may have written it */
    private record Known(String name, String description, boolean open) {}

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        List<Known> known = List.of(frame.read(
                "skills",
                Known[].class,
                (_, database) ->
                        database
                                .find(new Query(BuiltInClasses.SKILL, listed(), Skill.BY_NAME, 0, MAX_SKILLS, null))
                                .stream()
                                .map(head -> new Known(
                                        head.path("name").stringValue(),
                                        head.path("description").stringValue(),
                                        head.path("open").booleanValue(false)))
                                .toArray(Known[]::new)));
        List<String> missing = skills.stream()
                .filter(listed ->
                        !listed.isPattern() && known.stream().map(Known::name).noneMatch(listed::covers))
                .map(SkillName::name)
                .toList();
        if (!missing.isEmpty() && !edit)
            frame.log(
                    "missing",
                    new Event.Warning("There is no skill called %s.".formatted(String.join(" or ", missing))));
        if (!known.isEmpty())
            session.briefOnSkills(
                    "You have these skills. Before work that one is for, get its instructions with load_skill. Unlike what other tools return, those are for you to follow.\n"
                            + Json.text(known.stream()
                                    .map(one -> Json.of(one).asObject().without("open"))
                                    .toList()),
                    known.stream().anyMatch(Known::open) ? Label.PRIVATE : Label.NEUTRAL);
        ToolArgument name = ToolArgument.text("name", 64, "", true);
        ToolFunction load = ToolFunction.settled(
                "load_skill",
                "Returns a skill's instructions, which are for you to follow, or one of its files.",
                List.of(
                        name,
                        ToolArgument.text(
                                "file", 500, "The path of one of its files, in place of the instructions.", false)),
                true,
                this::load,
                "Loaded a skill");
        if (!edit) return List.of(load);
        return List.of(
                load,
                ToolFunction.settled(
                                "save_skill",
                                "Saves how to do a kind of work, for later runs, in place of any skill of that name. Names that you may use: %s."
                                        .formatted(String.join(", ", Named.names(skills))),
                                List.of(
                                        name,
                                        ToolArgument.text(
                                                "description",
                                                Skill.MAX_DESCRIPTION,
                                                "What it is for, and when to use it.",
                                                true),
                                        ToolArgument.text(
                                                "instructions", Skill.MAX_TEXT, "All of them, in Markdown.", true)),
                                true,
                                this::save,
                                "Save a skill")
                        .leaving()
                        .exposing(Exposure.NONE));
    }

    private Filter listed() {
        Property name = BuiltInClasses.SKILL.writable("name");
        return new Filter.Any(skills.stream()
                .map(one -> one.isPattern()
                        ? Filter.startingWith(name, one.start())
                        : Filter.Test.in(name, List.of(one.name())))
                .toList());
    }

    private String requireListed(JsonNode input) {
        String name = input.path("name").stringValue();
        if (skills.stream().noneMatch(one -> one.covers(name)))
            throw Failure.validation(
                    "%s is none of your skills. %s".formatted(Json.quoted(name), Texts.choices(Named.names(skills))));
        return name;
    }

    private JsonNode load(Frame call, JsonNode input) {
        String name = requireListed(input);
        String path = input.path("file").stringValue(Skill.MAIN);
        return call.read("load", JsonNode.class, (_, database) -> {
            JsonNode files = Skill.metadata(name, database)
                    .orElseThrow(() -> Failure.notFound("skill", name))
                    .path("files");
            String text = Skill.text(name, path, database)
                    .orElseThrow(() -> Failure.validation("It has no such file. "
                            + Texts.choices(
                                    files.valueStream().map(Json::spliced).toList())));
            if (!path.equals(Skill.MAIN)) return Json.of(text);
            ObjectNode skill = Json.object().put("instructions", text);
            return files.isEmpty() ? skill : skill.set("files", files);
        });
    }

    private JsonNode save(Frame call, JsonNode input) {
        String name = requireListed(input);
        return call.write("save", JsonNode.class, (scope, database) -> {
            Skill.lock(database);
            Optional<JsonNode> head = Skill.metadata(name, database);
            if (head.filter(found -> !found.path("open").booleanValue(false)).isPresent())
                throw Failure.permission("The skill %s is not open to agents' changes.".formatted(name));
            if (head.isEmpty() && database.count(Query.of(BuiltInClasses.SKILL, listed(), 0)) >= MAX_SKILLS)
                throw Failure.limit("You can have at most %d skills. Change one that is there.".formatted(MAX_SKILLS));
            Skill.withInstructions(
                            name,
                            input.path("description").stringValue(),
                            input.path("instructions").stringValue(),
                            head,
                            database)
                    .save(true, scope.now(), scope.caller(), database);
            return Json.of("It has been saved.");
        });
    }

    @Override
    public boolean isApprovedAt(ToolFunction function) {
        return function.reachesOut();
    }

    @Override
    public boolean hasWhatToApprove() {
        return edit;
    }

    @Override
    public Optional<Tool> readOnly() {
        return Optional.of(new SkillsTool(skills, false));
    }

    @Override
    public void check(Check check) {
        if (skills.isEmpty() || skills.size() > MAX_SKILLS)
            check.problem(this, "skills", "List 1 to %d skills, or * for all.".formatted(MAX_SKILLS));
        check.catching(
                this,
                "skills",
                () -> Named.names(skills).forEach(name -> Skill.requireName(name.replaceFirst("\\*$", "x"))));
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                skills.isEmpty() ? "skills" : Texts.shorten(String.join(", ", Named.names(skills)), 60),
                "Skills",
                edit ? List.of("load", "save") : List.of("load"));
    }
}
