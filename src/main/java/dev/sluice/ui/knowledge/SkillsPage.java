package dev.sluice.ui.knowledge;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.access.User;
import dev.sluice.data.knowledge.Skill;
import dev.sluice.knowledge.SkillFiles;
import dev.sluice.knowledge.Skills;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Spool;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The skills, to write, import and export. */
public final class SkillsPage extends Div {
    private final CurrentUser currentUser;
    private final Skills skills;

    public SkillsPage(CurrentUser currentUser, Skills skills) {
        this.currentUser = currentUser;
        this.skills = skills;
        setClassName("screen shelf");
        draw();
    }

    private void draw() {
        List<Skills.Listed> all =
                skills.list(currentUser.get(), null, Page.MAX_SIZE).items();
        removeAll();
        add(
                div(
                        "bar",
                        new H2("Skills"),
                        caption(Texts.count(all.size(), "skill")),
                        div("grow"),
                        button("Import", "upload", this::importSome),
                        primary("New skill", "plus", () -> editor(null).open())),
                all.isEmpty()
                        ? Components.empty(
                                "graduation-cap",
                                "No skills yet",
                                "A skill is instructions for one kind of work. An agent with a skills tool sees its description, and loads the rest when it needs it.")
                        : div(
                                "scroll",
                                div(
                                        "page",
                                        div(
                                                "list",
                                                all.stream().map(this::entry).toArray(Component[]::new)))));
    }

    private Component entry(Skills.Listed skill) {
        Div entry = div(
                "entry",
                Components.tile("graduation-cap", false),
                Components.titled(skill.name(), skill.description()));
        if (!skill.files().isEmpty())
            entry.add(chip("", "files", Texts.count(skill.files().size(), "file")));
        if (skill.agentsMayEdit()) entry.add(chip("warning", "bot", "Agents may edit"));
        User caller = currentUser.get();
        entry.add(
                Components.download(
                        "Export",
                        SkillFiles.nameOf(skill.name(), skill.files()),
                        out -> out.write(SkillFiles.export(skills.get(caller, skill.name()))
                                .bytes())),
                iconButton(
                        "Open " + skill.name(),
                        "pencil",
                        () -> Modal.edit(() -> skills.find(currentUser.get(), skill.name()), this::editor)));
        if (skill.mayEdit())
            entry.add(iconButton(
                    "Delete " + skill.name(),
                    "trash",
                    () -> Modal.confirm(
                            "Delete %s?".formatted(skill.name()),
                            "Agents that list it go on without it.",
                            "Delete",
                            () -> {
                                skills.delete(currentUser.get(), skill.name());
                                draw();
                            })));
        return entry;
    }

    private Modal editor(Skills.@Nullable Listed known) {
        Optional<Skill> was = Optional.ofNullable(known).map(one -> skills.get(currentUser.get(), one.name()));
        TextField name = Components.textField(
                "Name", was.map(Skill::name).orElse(""), "Small letters, digits and hyphens, such as refund-policy.");
        name.setReadOnly(known != null);
        TextArea description = Components.textArea(
                "Description",
                was.map(Skill::description).orElse(""),
                "What it is for and when to use it. An agent sees only this until it loads the skill.",
                2);
        TextArea instructions =
                Components.textArea("Instructions", was.map(Skill::instructions).orElse(""), "", 8);
        var open = new Checkbox("Agents and other builders may edit it", known != null && known.agentsMayEdit());
        var modal = new Modal(known == null ? "New skill" : known.name(), name, description, instructions, open).wide();
        if (known != null && !known.files().isEmpty())
            modal.body().add(caption("Its files: " + String.join(", ", known.files())));
        if (known != null && !known.mayEdit()) {
            Stream.of(description, instructions).forEach(field -> field.setReadOnly(true));
            open.setEnabled(false);
            return modal.closable();
        }
        return modal.withAction("Save", () -> {
            String wanted = name.getValue().strip();
            if (known == null && skills.find(currentUser.get(), wanted).isPresent())
                throw Failure.conflict("There is already a skill called %s.".formatted(wanted));
            skills.put(
                    currentUser.get(),
                    wanted,
                    new Skills.NewSkill(description.getValue(), instructions.getValue(), open.getValue()));
            draw();
        });
    }

    private void importSome() {
        var picker = new FilePicker(SkillFiles.MAX_MB);
        new Modal(
                        "Import skills",
                        caption(
                                "A SKILL.md, or a zip file of folders that each have one. A skill of the same name is replaced."),
                        picker)
                .withAction("Import", () -> {
                    Skills.Imported done =
                            skills.importFrom(currentUser.get(), picker.read((_, content) -> Spool.of(content)), "");
                    Components.toast("Imported %s.%s"
                            .formatted(
                                    Texts.count(done.imported().size(), "skill"),
                                    done.leftOut().isEmpty()
                                            ? ""
                                            : " Left out, as they are not UTF-8 text: "
                                                    + Texts.shorten(String.join(", ", done.leftOut()), 200)));
                    draw();
                })
                .open();
    }
}
