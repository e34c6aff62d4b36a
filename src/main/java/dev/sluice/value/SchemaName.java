package dev.sluice.value;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stands for a type's simple name in the OpenAPI document, also in the names of the types nested in it and of its routes. Users generate
 * clients from those names, so a type that is renamed in Java keeps its old name here.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface SchemaName {
    String value();
}
