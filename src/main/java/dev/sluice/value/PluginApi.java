package dev.sluice.value;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what plug-ins may use. The build copies these signatures into {@code sluice-api.jar}, and a plug-in's class
 * loader finds no other class of Sluice. {@code src/api/signatures.txt} lists them, as later releases must keep them.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.FIELD})
public @interface PluginApi {
    /** Goes up with each release that adds to the API. A plug-in's manifest says which it needs. */
    int VERSION = 1;

    /** On a type: only its members that are marked too are in the API. Otherwise all of its public members are. */
    boolean partly() default false;
}
