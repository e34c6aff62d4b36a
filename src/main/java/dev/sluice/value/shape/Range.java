package dev.sluice.value.shape;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The bounds of a number, both included. A binding is held to them when it resolves. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Range {
    double min() default 0;

    double max() default Integer.MAX_VALUE;

    /** Leaves {@code min} itself out. */
    boolean aboveMin() default false;
}
