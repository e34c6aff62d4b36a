package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The bounds of a number, both included. A binding is held to them when it resolves. */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Range {
    /** The least value. */
    double min() default 0;

    /** The greatest value. */
    double max() default Integer.MAX_VALUE;

    /** Leaves {@code min} itself out. */
    boolean aboveMin() default false;
}
