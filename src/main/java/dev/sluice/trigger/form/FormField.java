package dev.sluice.trigger.form;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.Named;
import java.util.List;
import java.util.stream.Stream;

/**
 * One thing that a form asks for: a param, or an input data source.
 *
 * @param declared for a data source, a list of references into its class
 */
record FormField(Param declared, Control control) {
    private static final int MAX_RADIOS = 5;

    enum Control {
        LINE,
        TEXT,
        /** A list, with one item on each line. */
        LINES,
        JSON,
        CHECKBOX,
        DATE,
        MOMENT,
        /** Radio buttons or, for a list, checkboxes. */
        CHOICES,
        SELECT,
        PICKER,
        FILES
    }

    static List<FormField> allOf(FormTrigger trigger, FlowContext context) {
        Action action = context.action();
        List<String> multiline = Named.names(trigger.multiline());
        List<String> files = ArgumentReader.fileInputs(action, context.catalog().schema());
        return Stream.concat(
                        action.params().stream()
                                .map(param -> new FormField(param, controlOf(param, multiline.contains(param.name())))),
                        action.dataSources().stream()
                                .filter(DataSource::input)
                                .map(source -> new FormField(
                                        source.asParam(),
                                        files.contains(source.name()) ? Control.FILES : Control.PICKER)))
                .toList();
    }

    private static Control controlOf(Param param, boolean isMultiline) {
        return switch (param.type()) {
            case REFERENCE -> Control.PICKER;
            case JSON -> Control.JSON;
            case ENUM -> param.list() || param.values().size() <= MAX_RADIOS ? Control.CHOICES : Control.SELECT;
            case STRING, INTEGER, DECIMAL -> param.list() ? Control.LINES : isMultiline ? Control.TEXT : Control.LINE;
            case BOOLEAN -> param.list() ? Control.LINES : Control.CHECKBOX;
            case DATE -> param.list() ? Control.LINES : Control.DATE;
            case DATETIME -> param.list() ? Control.LINES : Control.MOMENT;
        };
    }

    String name() {
        return declared.name();
    }

    /** A box that is not ticked is an answer too. */
    boolean isRequired() {
        return declared.isNeeded() && control != Control.CHECKBOX;
    }
}
