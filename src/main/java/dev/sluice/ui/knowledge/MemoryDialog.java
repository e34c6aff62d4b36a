package dev.sluice.ui.knowledge;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextArea;
import dev.sluice.knowledge.Memories;
import dev.sluice.knowledge.MemoryVersions;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Texts;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** One entry of memory, with the values that it has had. */
final class MemoryDialog {
    private final MemoryPage.Services services;
    private final UUID id;
    private final String shown;
    private final Runnable changed;
    private final TextArea value = Components.textArea("Value", "", "", 3);
    private final Div versions = div("list");
    private final Modal modal;

    private MemoryDialog(MemoryPage.Services services, Memories.Memory memory, Runnable changed) {
        this.services = services;
        this.changed = changed;
        id = memory.id();
        shown = memory.value();
        value.setValue(shown);
        Div facts = div(
                "facts",
                caption("Namespace"),
                new Span(memory.namespace() + (memory.personal() ? ", personal" : ", shared")));
        if (memory.expires() != null) facts.add(caption("Expires"), new TimeLabel(memory.expires(), ""));
        modal = new Modal(memory.key(), facts, value, new H3("Versions"), versions).wide();
    }

    static void open(MemoryPage.Services services, UUID id, Runnable changed) {
        Modal.edit(
                () -> Optional.of(services.memories().get(services.caller(), id)),
                memory -> new MemoryDialog(services, memory, changed).editor());
    }

    private Modal editor() {
        showVersions();
        value.setReadOnly(!services.caller().mayAct());
        if (value.isReadOnly()) return modal.closable();
        modal.getFooter().add(button("Delete", "trash", this::delete), div("grow"));
        return modal.withAction("Save", () -> {
            services.memories().change(services.caller(), id, value.getValue());
            changed.run();
        });
    }

    private void showVersions() {
        versions.removeAll();
        services.memoryVersions().of(services.caller(), id).forEach(version -> versions.add(entry(version)));
    }

    private Div entry(MemoryVersions.Version version) {
        String text = version.value();
        Div by = div("row caption", new TimeLabel(version.at(), ""), new Span("by " + version.by()));
        UUID run = version.run();
        if (run != null && services.runs().find(services.caller(), run).isPresent())
            by.add(RunsView.link("Its run", run));
        Div entry = div(
                "entry",
                div("words", text == null ? caption("Redacted") : span("wrap", Texts.shorten(text, 1_000)), by));
        if (text == null || !services.caller().mayAct()) return entry;
        entry.add(
                text.equals(shown)
                        ? chip("success", "circle-check", "Current")
                        : button(
                                "Restore",
                                "undo-2",
                                () -> modal.attempt(
                                        () -> change(all -> all.restore(services.caller(), id, version.id())))),
                button(
                        "Redact",
                        "eye-off",
                        () -> Modal.confirm(
                                "Redact this value?",
                                "It is removed from this memory for good. The logs of runs that wrote or read it keep it until they are erased.",
                                "Redact",
                                () -> change(all -> all.redact(services.caller(), id, version.id())))));
        return entry;
    }

    private void change(Consumer<MemoryVersions> how) {
        how.accept(services.memoryVersions());
        changed.run();
        if (services.memories().get(services.caller(), id).value().equals(shown)) showVersions();
        else {
            modal.close();
            open(services, id, changed);
        }
    }

    private void delete() {
        Modal.confirm("Delete this memory?", "Its versions go with it.", "Delete", () -> {
            services.memories().delete(services.caller(), id);
            modal.close();
            changed.run();
        });
    }
}
