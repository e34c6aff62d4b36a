package dev.sluice.ui.form;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.check.Check;
import dev.sluice.value.Problem;
import dev.sluice.value.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A JSON document that a form shows and changes. */
public interface FormDocument {
    JsonNode document();

    /** A null value removes what is there. */
    void put(String place, @Nullable JsonNode value);

    /** Throws if what was typed can't be taken at all. Most mistakes are kept, and become problems. */
    default void type(String place, TextConversion typing, String text) {
        put(place, typing.read(text));
    }

    /** Whether the setting at that place means anything in this document. */
    default boolean applies(String place) {
        return true;
    }

    List<Problem> problems();

    /** What to show at the problem's field. */
    default String message(Problem problem) {
        return problem.message();
    }

    /** At that place, or anywhere under it. */
    default boolean hasProblemAt(String place) {
        return problems().stream().anyMatch(problem -> problem.isAtOrUnder(place));
    }

    default List<Problem> warnings() {
        return List.of();
    }

    Schema schema();

    /** What can be named at a place, if the document is a flow. */
    default Optional<Check> checkAt(String place) {
        return Optional.empty();
    }

    /** The class whose properties a filter at this place is about. */
    default Optional<ObjectClass> subjectAt(String place) {
        return checkAt(place).flatMap(Check::subject).map(DataClass::definition);
    }

    default FormResources resources() {
        return new FormResources() {};
    }

    /** Work, which may be slow, that gives what the names at a place held in the last run. */
    default Supplier<Optional<LastRunValues>> lastRunValuesAt(String place) {
        return Optional::empty;
    }

    /** The record that was read from a place. */
    default <T> Optional<T> partAt(String place, Class<T> type) {
        return Optional.empty();
    }

    /** Declares a variable for a node to put something in, and names it at that place. */
    default void putNewVariable(String place, Type type, boolean isList) {
        throw new UnsupportedOperationException("Only a flow has variables");
    }
}
