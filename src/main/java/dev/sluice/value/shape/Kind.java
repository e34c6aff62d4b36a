package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Declares a record as one kind of node, tool or trigger. {@code name} is its {@code type} in JSON. */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Kind {
    /** Its {@code type} in a flow's JSON. Stored flows have it, so never change it. */
    String name();

    /** Left out, it is made from the name. */
    String label() default "";

    /** One sentence on what it does, for the palette and its reference page. */
    String help();

    /** The name of a Lucide icon. */
    String icon();

    /** Its heading in the palette. */
    String group() default "";

    /** Its position under that heading. */
    int order() default 100;
}
