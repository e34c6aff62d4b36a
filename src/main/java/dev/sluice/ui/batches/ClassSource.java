package dev.sluice.ui.batches;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.select.Select;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchStarter;
import dev.sluice.batch.NewBatch;
import dev.sluice.batch.ObjectRows;
import dev.sluice.data.Criteria;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.ui.kit.Components;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A class's objects as a batch's rows. It asks which param gets them only where several could. */
final class ClassSource implements BatchSource {
    private final BatchStarter starter;
    private final String objectClass;
    private final Criteria criteria;
    private final Select<String> param;

    ClassSource(BatchStarter starter, String objectClass, Criteria criteria, Runnable changed) {
        this.starter = starter;
        this.objectClass = objectClass;
        this.criteria = criteria;
        param = Components.select("Each object goes to", List.of(), null, _ -> changed.run());
        param.setLabel("Each object goes to");
        param.setPlaceholder("Choose…");
        param.setWidthFull();
        param.setVisible(false);
    }

    @Override
    public Component fields() {
        return param;
    }

    @Override
    public boolean canFeed(Action action) {
        return !ObjectRows.takers(action, objectClass).isEmpty();
    }

    @Override
    public void feed(NewBatch wanted, FlowContext context) {
        List<String> takers = ObjectRows.takers(context.action(), objectClass);
        param.setItems(takers);
        param.setVisible(true);
        param.setReadOnly(takers.size() == 1);
        if (takers.size() == 1) param.setValue(takers.getFirst());
    }

    @Override
    public Optional<List<String>> params() {
        return param.getOptionalValue().map(List::of);
    }

    @Override
    public Supplier<Batch> starting(User caller, NewBatch wanted) {
        var rows = new ObjectRows(objectClass, criteria, param.getValue());
        return () -> starter.ofObjects(caller, wanted, rows);
    }
}
