package dev.sluice.knowledge;

import static dev.sluice.server.jooq.Tables.SKILLS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.Query;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.data.knowledge.Skill;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.flow.setting.SkillName.UsesSkills;
import dev.sluice.server.Database;
import dev.sluice.server.LongWork;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Help;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Lets builders manage skills. Any builder may use any, and change their own and those that are open to agents. */
@Service
public class Skills {
    /** @param agentsMayEdit which any builder then may too, as their agents could */
    public record Listed(
            String name,
            String description,
            boolean agentsMayEdit,
            List<String> files,
            boolean mayEdit,
            Instant updatedAt) {}

    public record NewSkill(
            @Help("What it is for and when to use it. An agent sees only this until it loads the skill.")
            String description,

            String instructions,

            @Help("Lets an agent whose skills tool has edit change it, and any builder.")
            boolean agentsMayEdit) {}

    /** @param leftOut the files that are no text */
    public record Imported(List<String> imported, List<String> leftOut) {}

    private final Database database;
    private final DataGate data;
    private final Catalog catalog;
    private final Drafts drafts;

    Skills(Database database, DataGate data, Catalog catalog, Drafts drafts) {
        this.drafts = drafts;
        this.database = database;
        this.data = data;
        this.catalog = catalog;
    }

    private DataWriter open(User caller, DSLContext sql) {
        if (!caller.builds()) throw Failure.permission("Skills are for builders.");
        return data.insideFlow(caller, catalog.snapshot().schema(), new SqlSession(sql), null);
    }

    public Page<Listed> list(User caller, @Nullable String after, int limit) {
        int offset = Page.position(after);
        var query = new Query(BuiltInClasses.SKILL, Filter.everything(), Skill.BY_NAME, offset, limit + 1, null);
        List<Listed> page = open(caller, database.sql()).find(query).stream()
                .map(metadata -> listed(metadata, caller))
                .toList();
        return Page.of(page, limit, _ -> String.valueOf(offset + limit));
    }

    /** Someone who only views a flow is told of none. */
    public List<String> names(User caller) {
        if (!caller.builds()) return List.of();
        return database.sql()
                .select(SKILLS.NAME)
                .from(SKILLS)
                .orderBy(SKILLS.NAME)
                .fetch(SKILLS.NAME);
    }

    private static Listed listed(JsonNode metadata, User caller) {
        boolean isOpen = metadata.path("open").booleanValue(false);
        return new Listed(
                metadata.path("name").stringValue(),
                metadata.path("description").stringValue(),
                isOpen,
                metadata.path("files").valueStream().map(JsonNode::stringValue).toList(),
                isOpen || isOwner(metadata, caller),
                Instant.parse(metadata.path("updatedAt").stringValue()));
    }

    private static boolean isOwner(JsonNode metadata, User caller) {
        return caller.isAdmin()
                || metadata.path("createdBy").stringValue().equals(caller.id().toString());
    }

    public Skill get(User caller, String name) {
        DataReader reads = open(caller, database.sql());
        return Skill.of(Skill.metadata(name, reads).orElseThrow(() -> Failure.notFound("skill", name)), reads);
    }

    public Optional<Listed> find(User caller, String name) {
        return Skill.metadata(name, open(caller, database.sql())).map(metadata -> listed(metadata, caller));
    }

    /** Its files and the rest of its frontmatter stay. */
    public Listed put(User caller, String name, NewSkill given) {
        requireMayAdd(caller, List.of(name));
        return changing(caller, (sql, writes) -> {
            Optional<JsonNode> metadata = editable(caller, name, writes);
            if (metadata.filter(was -> !given.agentsMayEdit() && !isOwner(was, caller))
                    .isPresent())
                throw Failure.permission(
                        "Only its owner or an admin may close the skill %s to agents.".formatted(name));
            Skill.withInstructions(name, given.description(), given.instructions(), metadata, writes)
                    .save(given.agentsMayEdit(), Ids.now(), caller, writes);
            Audit.add(sql, caller.name(), Audit.Action.SKILL_SET, name, "");
            return listed(Skill.metadata(name, writes).orElseThrow(), caller);
        });
    }

    /** All or none. One that has the same name is replaced. */
    public Imported importFrom(User caller, Bytes content, String contentType) {
        open(caller, database.sql());
        try (var _ = LongWork.IMPORT.awaitTurn();
                var _ = Memory.scope()) {
            Memory.account().waitFromNowOn();
            return save(caller, SkillFiles.read(content.load(), contentType));
        }
    }

    private Imported save(User caller, SkillFiles.Read read) {
        requireMayAdd(caller, read.skills().stream().map(Skill::name).toList());
        return changing(caller, (sql, writes) -> {
            for (Skill skill : read.skills()) {
                boolean isOpen = editable(caller, skill.name(), writes)
                        .filter(was -> was.path("open").booleanValue(false))
                        .isPresent();
                skill.save(isOpen, Ids.now(), caller, writes);
                Audit.add(sql, caller.name(), Audit.Action.SKILL_SET, skill.name(), "imported");
            }
            return new Imported(read.skills().stream().map(Skill::name).toList(), read.leftOut());
        });
    }

    /** A new skill that matches a flow's pattern gives that flow's agents instructions, which is for its editors to do. */
    private void requireMayAdd(User caller, List<String> names) {
        Set<UUID> edited = drafts.flowsWhere(flow -> flow.isEditedBy(caller));
        for (String name : names) {
            if (find(caller, name).isPresent()) continue;
            UsesSkills.flowsTakingIn(new SkillName(name), catalog.snapshot())
                    .filter(version -> !edited.contains(version.flowId()))
                    .findFirst()
                    .ifPresent(version -> {
                        throw Failure.permission(
                                "Only an editor of the flow %s may add a skill called %s, as that flow's agents would follow it. Choose another name."
                                        .formatted(version.flow().name(), name));
                    });
        }
    }

    public void delete(User caller, String name) {
        changing(caller, (sql, writes) -> {
            if (editable(caller, name, writes).isEmpty()) throw Failure.notFound("skill", name);
            Skill.delete(name, Ids.now(), writes);
            return Audit.add(sql, caller.name(), Audit.Action.SKILL_DELETED, name, "");
        });
    }

    private <T> T changing(User caller, BiFunction<DSLContext, DataWriter, T> change) {
        return database.transaction(sql -> {
            DataWriter writes = open(caller, sql);
            Skill.lock(writes);
            return change.apply(sql, writes);
        });
    }

    private static Optional<JsonNode> editable(User caller, String name, DataReader reads) {
        Optional<JsonNode> metadata = Skill.metadata(name, reads);
        if (metadata.filter(found -> !listed(found, caller).mayEdit()).isPresent())
            throw Failure.permission("The skill %s is someone else's.".formatted(name));
        return metadata;
    }
}
