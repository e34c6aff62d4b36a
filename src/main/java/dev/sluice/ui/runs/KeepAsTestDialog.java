package dev.sluice.ui.runs;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import java.util.List;
import java.util.stream.IntStream;

/** Keeps a run as a test of its flow. */
@SpringComponent
record KeepAsTestDialog(CurrentUser currentUser, FlowTests tests) {
    void open(Run run) {
        List<String> taken = tests.list(currentUser.get(), run.flow()).stream()
                .map(FlowTests.Listed::name)
                .toList();
        String free = IntStream.iterate(1, n -> n + 1)
                .mapToObj(n -> run.action() + " " + n)
                .filter(one -> !taken.contains(one))
                .findFirst()
                .orElseThrow();
        TextField name = Components.textField(
                "Name", free, "A version that does anything else than this run did is not published.");
        var replace = new Checkbox("Replace the test of that name");
        replace.setVisible(false);
        name.addValueChangeListener(
                change -> replace.setVisible(taken.contains(change.getValue().strip())));
        var modal = new Modal("Keep as a test", name, replace);
        tests.preview(currentUser.get(), run.id())
                .warnings()
                .forEach(warning ->
                        modal.body().add(Components.notice("warning", "shield-exclamation-point", warning.message())));
        modal.withAction("Keep", () -> {
                    tests.keep(
                            currentUser.get(),
                            run.flow(),
                            new FlowTests.NewTest(name.getValue(), run.id().toString(), replace.getValue()));
                    Components.toast("Kept. It is under Tests in the flow's menu.");
                })
                .open();
    }
}
