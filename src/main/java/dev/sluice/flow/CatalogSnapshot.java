package dev.sluice.flow;

import dev.sluice.data.classes.Schema;
import dev.sluice.model.Model;
import dev.sluice.script.Env;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Everything that is published, at one moment. A run keeps the one that it started with.
 *
 * @param models as they were written. Use {@link #model} for one that is to be asked
 * @param unreadable those among its models, classes and flows that were only partly read
 */
public record CatalogSnapshot(
        long revision,
        NavigableMap<String, Model> models,
        Schema schema,
        NavigableMap<String, FlowVersion> flows,
        List<Unreadable> unreadable,
        Env env) {

    /** What a change or a bundle would come to. */
    public CatalogSnapshot(
            long revision, NavigableMap<String, Model> models, Schema schema, NavigableMap<String, FlowVersion> flows) {
        this(revision, models, schema, flows, List.of(), Env.NONE);
    }

    public CatalogSnapshot with(Env other) {
        return new CatalogSnapshot(revision, models, schema, flows, unreadable, other);
    }

    /** With the installation's values in its address and name. If one is missing, asking the model fails with that. */
    public Optional<Model> model(String name) {
        return Optional.ofNullable(models.get(name))
                .map(model -> Failure.attempt(() -> model.in(env)).orElse(model));
    }

    /** One version of a flow. The draft has the number 0. */
    public record FlowVersion(
            UUID flowId, int number, Flow flow, @Nullable Unreadable unreadable) {
        public FlowVersion(UUID flowId, int number, Flow flow) {
            this(flowId, number, flow, null);
        }

        public static FlowVersion draft(UUID flowId, JsonNode document) {
            return new FlowVersion(flowId, 0, Shapes.read(Flow.class, document));
        }

        public boolean isDraft() {
            return number == 0;
        }

        /** All of it, even if it can't be read. */
        public JsonNode document() {
            return unreadable == null
                    ? ShapeWriter.write(flow)
                    : unreadable.document().deepCopy();
        }
    }

    public Optional<Unreadable> unreadable(BundlePart part, String name) {
        return unreadable.stream()
                .filter(one -> one.part() == part && one.name().equals(name))
                .findFirst();
    }

    /** Why that version can't run: it, or something that it uses, can't be read. */
    public Optional<String> outage(FlowVersion version) {
        if (version.unreadable() != null)
            return Optional.of(version.unreadable().message());
        if (unreadable.isEmpty()) return Optional.empty();
        var used = Dependencies.of(version.flow(), this);
        return unreadable.stream()
                .filter(one -> used.names(one.part()).contains(one.name()))
                .findFirst()
                .map(one -> "The flow %s can't run without the %s %s. %s"
                        .formatted(version.flow().name(), one.part(), one.name(), one.message()));
    }
}
