package dev.sluice.ui.form;

import dev.sluice.flow.Block;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.trigger.Cron;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.flow.trigger.Zone;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON that something new starts as: what is required is filled in where there is an obvious value. */
public final class InitialValues {
    private InitialValues() {}

    public static ObjectNode of(Class<?> type, FormDocument document, String place) {
        ObjectNode json = of(type, document.checkAt(place));
        for (Setting setting : Shapes.settings(type)) {
            if (setting.shape().equals(new Shape.Group(Zone.class)))
                document.resources().zones().forNew().ifPresent(zone -> json.put(setting.key(), zone));
        }
        return json;
    }

    public static ObjectNode of(Class<?> type, Optional<Check> check) {
        ObjectNode json = Json.object();
        if (type.isAnnotationPresent(Kind.class))
            json.put("type", Kinds.kind(type).name());
        if (Kinds.of(Trigger.class).containsValue(type)) json.put("id", TriggerIds.fresh(type));
        for (Setting setting : Shapes.settings(type)) {
            if (setting.shape().equals(new Shape.ListOf(new Shape.Group(Block.class))))
                json.putArray(setting.key()).add(Json.array()).add(Json.array());
            if (setting.shape().equals(new Shape.Group(Cron.class)))
                json.put(setting.key(), Cron.PRESETS.firstEntry().getKey());

            if (setting.shape() instanceof Shape.ListOf(Shape.Group item)
                    && !item.briefs().isEmpty())
                json.putArray(setting.key()).add(item.briefs().getFirst());
            if (setting.required()) obvious(setting, check).ifPresent(value -> json.set(setting.key(), value));
        }
        return json;
    }

    private static Optional<JsonNode> obvious(Setting setting, Optional<Check> check) {
        return switch (setting.shape()) {
            case Shape.Choice choice ->
                Optional.of(Json.of(choice.options().firstEntry().getKey()));
            case Shape.OneOf family ->
                Optional.of(of(
                        family.family().isSealed()
                                ? family.family().getPermittedSubclasses()[0]
                                : family.kinds().firstEntry().getValue(),
                        check));
            case Shape.Group group
            when Ref.class.isAssignableFrom(group.type()) ->
                check.map(here -> Ref.choicesFor(setting, group.type(), here))
                        .filter(choices -> choices.size() == 1)
                        .map(choices -> Json.of(choices.getFirst()));
            default -> Optional.empty();
        };
    }
}
