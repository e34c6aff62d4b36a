package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.ui.kit.Kit;
import dev.sluice.value.Json;
import java.util.List;

/** Names and patterns are typed. A picker adds the skills that there are, and a remark gives away a misspelling. */
final class SkillEditor {
    private SkillEditor() {}

    static Component of(Spot spot) {
        List<String> known = spot.edited().skills();
        Select<String> add = Kit.select("Add a skill", known, null, name -> {
            if (listed(spot).stream().noneMatch(one -> one.covers(name))) spot.append(Json.of(name));
            else spot.form().rebuild(spot.place());
        });
        add.setPlaceholder(known.isEmpty() ? "Add skills under Data" : "Add a skill…");
        Span remark = caption("");
        Runnable show = () -> {
            List<String> missing = listed(spot).stream()
                    .filter(one -> known.stream().noneMatch(one::covers))
                    .map(SkillName::name)
                    .toList();
            remark.setText("No skill matches %s yet.".formatted(String.join(" or ", missing)));
            remark.setVisible(!known.isEmpty() && !missing.isEmpty());
        };
        show.run();
        spot.form().onRefresh(show);
        return div("field", TextEditors.plain(spot, Typing.LINES), add, remark);
    }

    private static List<SkillName> listed(Spot spot) {
        return spot.given().valueStream().map(Json::spliced).map(SkillName::new).toList();
    }
}
