package dev.sluice.ui.knowledge;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.progressbar.ProgressBar;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.knowledge.Knowledge;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** How far a class's files have been indexed, and what an agent would find in them. */
@SpringComponent
public record KnowledgeDialog(CurrentUser currentUser, Knowledge knowledge) {
    public void open(String className) {
        User caller = currentUser.get();
        var progress = new RedrawOnChange("stack");
        Supplier<Knowledge.Status> look = () -> knowledge.status(caller, className);
        Consumer<Knowledge.Status> show = status -> progress.show(status, () -> draw(status, progress));
        show.accept(look.get());
        Div found = div("stack");
        TextField question = Components.textField("Try a question", "", "You get the passages that an agent would.");
        Runnable search = () -> {
            String asked = question.getValue();
            BackgroundTask.loadInto(
                    found, "Searching", () -> knowledge.tryOut(caller, className, asked), KnowledgeDialog::passages);
        };
        question.getElement().addEventListener("keydown", _ -> search.run()).setFilter(Modal.ENTER);
        var modal = new Modal("Knowledge in " + className, progress, question, found)
                .wide()
                .closable();
        modal.getFooter().add(primary("Search", "search", search));
        modal.open();
        BackgroundTask.poll(Duration.ofSeconds(1), progress, look, show);
    }

    private static void draw(Knowledge.Status status, Div place) {
        Passages.Indexing indexing = status.indexing();
        bar(
                place,
                "%,d of %s indexed".formatted(indexing.indexed(), Texts.count(indexing.files(), "file")),
                indexing.files() - indexing.waiting(),
                indexing.files());
        if (status.embeddingsModel() == null)
            place.add(caption(
                    "Search goes by words. To search by meaning too, connect a model with the tag embeddings."));
        else
            bar(
                    place,
                    "%,d of %s embedded by %s"
                            .formatted(
                                    indexing.embedded(),
                                    Texts.count(indexing.passages(), "passage"),
                                    status.embeddingsModel()),
                    indexing.embedded(),
                    indexing.passages());
        if (!status.inUse() && indexing.waiting() > 0)
            place.add(
                    Components.notice(
                            "",
                            "info",
                            "Indexing begins with the first search, or once a published agent has a knowledge tool on this class."));
        if (status.trouble() != null)
            place.add(Components.notice("warning", "triangle-exclamation-point", status.trouble()));
        indexing.skipped()
                .forEach(file -> place.add(Components.notice(
                        "warning",
                        "triangle-exclamation-point",
                        "%s was left out. %s".formatted(file.file(), file.why()))));
    }

    private static void bar(Div place, String words, int done, int all) {
        var bar = new ProgressBar(0, Math.max(1, all), done);
        bar.getElement().setAttribute("aria-label", words);
        place.add(div("field", span("strong", words), bar));
    }

    private static Component passages(Passage.Found found) {
        Div all = div("stack");
        if (found.warning() != null)
            all.add(Components.notice("warning", "triangle-exclamation-point", found.warning()));
        if (found.notIndexed() > 0)
            all.add(caption("%s could not be searched yet.".formatted(Texts.count(found.notIndexed(), "file"))));
        if (found.passages().isEmpty()) all.add(caption("No passage matches."));
        found.passages()
                .forEach(
                        passage -> all.add(Components.value(passage.file(), "page " + passage.page(), passage.text())));
        return all;
    }
}
