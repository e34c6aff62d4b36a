package dev.sluice.flow.setting;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.ShapeReader;
import java.util.List;
import java.util.Map;

/** A setting that names something. In the designer it is a picker. */
public interface Ref extends Named, Checked {
    /** An instance with an empty name, which serves only to list the choices. */
    static Ref blank(Class<?> type) {
        return (Ref) new ShapeReader().read(type, Json.of(""));
    }

    /** What that setting can be set to. */
    static List<String> choicesFor(Setting setting, Class<?> type, Check check) {
        boolean needsFiles = setting.component().isAnnotationPresent(OfFiles.class);
        return blank(type).choices(check).stream()
                .filter(name -> !needsFiles
                        || check.context()
                                .classOf(name)
                                .filter(DataClass::isFile)
                                .isPresent())
                .toList();
    }

    /** What it names, such as "data source". */
    String noun();

    List<String> choices(Check check);

    /** The renames that it follows. */
    default Map<String, String> renamed(Check check) {
        return Map.of();
    }

    @Override
    default void check(Check check) {
        List<String> choices = choices(check);
        if (choices.contains(name())) return;
        String renamed = renamed(check).get(name());
        if (renamed != null) check.revise(this, Json.of(renamed));
        else
            check.problem(this, "There is no %s %s. %s".formatted(noun(), Json.quoted(name()), Texts.choices(choices)));
    }
}
