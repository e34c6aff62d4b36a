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
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.knowledge.Memories;
import dev.sluice.knowledge.MemoryVersions;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Stream;

/** The entries of memory that the caller may see. */
public final class MemoryPage extends Div {
    private static final int PAGE = 100;

    private final Services services;
    private final Div list = div("scroll");
    private String namespace = "";
    private String search = "";

    public MemoryPage(Services services) {
        this.services = services;
        setClassName("screen shelf");
        draw();
    }

    private void draw() {
        List<String> namespaces = Stream.concat(
                        Stream.of(""), services.memories().namespaces(services.caller()).stream())
                .toList();
        if (!namespaces.contains(namespace)) namespace = "";
        Select<String> which = Components.select("Namespace", namespaces, namespace, chosen -> {
            namespace = chosen;
            show(PAGE);
        });
        which.setItemLabelGenerator(name -> name.isEmpty() ? "All namespaces" : name);
        Div bar = div(
                "bar",
                new H2("Memory"),
                div("grow"),
                which,
                Components.search("Search memory", "Search", search, text -> {
                    search = text;
                    show(PAGE);
                }));
        if (services.caller().mayAct()) bar.add(primary("Add a memory", "plus", this::add));
        removeAll();
        add(bar, list);
        show(PAGE);
    }

    private void show(int count) {
        Page<Memories.Memory> found = services.memories().list(services.caller(), namespace, search, null, count);
        list.removeAll();
        if (found.items().isEmpty()) {
            list.add(
                    Components.empty(
                            "brain",
                            search.isEmpty() ? "Nothing is remembered yet" : "No memory matches",
                            "What agents write with a memory tool shows here: your personal entries and, for a builder, the shared ones."));
            return;
        }
        Div entries = div("list", found.items().stream().map(this::entry).toArray(Component[]::new));
        Div page = div("page", entries);
        if (found.next() != null)
            page.add(
                    count < Page.MAX_SIZE
                            ? div("", button("Show more", "", () -> show(count + PAGE)))
                            : caption("These are the latest. Search to find others."));
        list.add(page);
    }

    private Component entry(Memories.Memory memory) {
        Div entry = Components.div("entry", Components.titled(memory.key(), Texts.shorten(memory.value(), 300)));
        entry.add(chip(
                "",
                memory.personal() ? "user" : "users",
                memory.namespace() + (memory.personal() ? ", personal" : "")));
        if (memory.expires() != null) entry.add(chip("warning", "hourglass", "Expires"));
        entry.add(
                new TimeLabel(memory.updatedAt(), "caption"),
                iconButton(
                        "Open " + memory.key(), "pencil", () -> MemoryDialog.open(services, memory.id(), this::draw)));
        return entry;
    }

    private void add() {
        TextField space = Components.textField("Namespace", namespace, "As in the agent's memory tool.");
        TextField key = Components.textField("Key", "", "");
        TextArea value = Components.textArea("Value", "", "", 3);
        var personal = new Checkbox(
                "Personal: only agents that work for me see it",
                !services.caller().builds());
        personal.setEnabled(services.caller().builds());
        var modal =
                new Modal("Add a memory", space, key, value, personal).offering(Problem.Code.NEEDS_FORCE, "Replace it");
        modal.withAction("Save", () -> {
                    var given = new Memories.NewMemory(
                            space.getValue().strip(), personal.getValue(), key.getValue(), value.getValue(), null);
                    Memories.Memory taken = services.memories()
                            .replacedBy(services.caller(), given)
                            .orElse(null);
                    if (taken != null && !modal.hasAccepted(Problem.Code.NEEDS_FORCE))
                        throw Failure.unlessForced("There is already a memory with the key %s. It says: %s"
                                .formatted(taken.key(), Texts.shorten(taken.value(), 300)));
                    services.memories().put(services.caller(), given);
                    draw();
                })
                .open();
    }

    @SpringComponent
    public record Services(CurrentUser currentUser, Memories memories, MemoryVersions memoryVersions, Runs runs)
            implements ScreenServices {}
}
