package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.MODELS;
import static dev.sluice.server.jooq.Tables.PROJECT_APPLIES;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeReader;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The table of projects' applies, with no regard to who asks. */
public final class ProjectHistory {
    public static final int MAX_KEPT = 50;

    /** What a project's bundle listed. The ids find each part again after a rename. */
    public record Listing(List<ListedFlow> flows, List<ListedClass> classes, List<JsonNode> models) {
        public boolean hasModel(String name) {
            return models.stream()
                    .anyMatch(model -> model.path("name").stringValue("").equals(name));
        }
    }

    public record ListedFlow(UUID id, String name, int version) {}

    /** @param definition as the bundle had it, without what the apply kept beside that */
    public record ListedClass(String id, JsonNode definition, Map<String, String> propertyIds) {
        public ObjectClass read() {
            return new ShapeReader().read(ObjectClass.class, definition);
        }
    }

    /**
     * @param restores the earlier apply that it went back to
     * @param changes each with its kind, name and op
     */
    public record ProjectApply(
            int number,
            String appliedBy,
            Instant appliedAt,
            @Nullable Integer restores,
            JsonNode changes,
            @JsonIgnore Listing listing) {}

    private ProjectHistory() {}

    /** The newest first. */
    public static List<ProjectApply> of(DSLContext sql, String project) {
        return SizedReads.fetch(
                sql,
                DSL.selectFrom(PROJECT_APPLIES)
                        .where(PROJECT_APPLIES.PROJECT.eq(project))
                        .orderBy(PROJECT_APPLIES.NUMBER.desc()),
                row -> new ProjectApply(
                        row.getNumber(),
                        row.getAppliedBy(),
                        row.getAppliedAt().toInstant(),
                        row.getRestores(),
                        Database.json(row.getChanges()),
                        Json.MAPPER.readValue(row.getListing().data(), Listing.class)));
    }

    /** The models that it has created, and that nothing else has changed since. */
    public static Set<String> modelsOf(DSLContext sql, String project) {
        return sql.select(MODELS.NAME)
                .from(MODELS)
                .where(MODELS.PROJECT.eq(project))
                .fetchSet(MODELS.NAME);
    }

    public static void add(DSLContext transaction, String project, ProjectApply apply) {
        transaction
                .insertInto(PROJECT_APPLIES)
                .set(PROJECT_APPLIES.PROJECT, project)
                .set(PROJECT_APPLIES.NUMBER, apply.number())
                .set(PROJECT_APPLIES.APPLIED_BY, apply.appliedBy())
                .set(PROJECT_APPLIES.APPLIED_AT, apply.appliedAt().atOffset(ZoneOffset.UTC))
                .set(PROJECT_APPLIES.RESTORES, apply.restores())
                .set(PROJECT_APPLIES.CHANGES, Database.json(apply.changes()))
                .set(PROJECT_APPLIES.LISTING, Database.json(apply.listing()))
                .execute();
        transaction
                .deleteFrom(PROJECT_APPLIES)
                .where(PROJECT_APPLIES.PROJECT.eq(project), PROJECT_APPLIES.NUMBER.le(apply.number() - MAX_KEPT))
                .execute();
    }
}
