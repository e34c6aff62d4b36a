package dev.sluice.flow.setting;

import dev.sluice.value.Type;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The type of what a node puts into the variable that a {@link VariableRef} names. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface ResultType {
    Type value();

    boolean list() default false;
}
