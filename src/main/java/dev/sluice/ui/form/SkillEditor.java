package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import java.util.List;

/** Names and patterns are typed. A picker adds the skills that there are, and a remark points out a name that matches none. */
final class SkillEditor {
    private SkillEditor() {}

    static Component of(FieldContext context) {
        List<String> known = context.resources().skills();
        Select<String> add = Components.select("Add a skill", known, null, name -> {
            if (listed(context).stream().noneMatch(one -> one.covers(name))) context.append(Json.of(name));
            else context.form().rebuild(context.place());
        });
        add.setPlaceholder(known.isEmpty() ? "Add skills under Data" : "Add a skill…");
        Span remark = caption("");
        Runnable show = () -> {
            List<String> missing = listed(context).stream()
                    .filter(one -> known.stream().noneMatch(one::covers))
                    .map(SkillName::name)
                    .toList();
            remark.setText("No skill matches %s yet.".formatted(String.join(" or ", missing)));
            remark.setVisible(!known.isEmpty() && !missing.isEmpty());
        };
        show.run();
        context.form().onRefresh(show);
        return div("field", TextEditors.plain(context, TextConversion.LINES), add, remark);
    }

    private static List<SkillName> listed(FieldContext context) {
        return context.given()
                .valueStream()
                .map(Json::spliced)
                .map(SkillName::new)
                .toList();
    }
}
