package dev.sluice.value.filter;

import dev.sluice.value.Typed;
import java.util.List;
import java.util.Optional;

/** The properties that a filter or a sort may name. */
public interface FilterableProperties {
    List<? extends Typed> properties();

    /** What can be named after a reference and a dot, if it may be followed. */
    Optional<FilterableProperties> behind(Typed reference);

    /** Behind a reference: the objects whose value of that property may be used. Any other is like an unset reference. */
    default Filter objectsShowing(Typed property) {
        return Filter.everything();
    }
}
