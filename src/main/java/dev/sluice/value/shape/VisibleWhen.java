package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Shows a setting in the settings panel only while another setting of the same record has certain values. A setting that has
 * a value or a problem of its own is always shown, so that it can be cleared. Reading and checking are not affected.
 *
 * <p>Values are written as text, such as {@code "enum"} or {@code "true"}. A setting that is left out counts as its default,
 * or as {@code ""} if it has none.
 */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface VisibleWhen {
    /** The other setting's key. For a value inside that setting, a path such as {@code auth/type}. */
    String setting();

    /** It must have one of these values. Left out, any will do. */
    String[] is() default {};

    /** It must have none of these values. */
    String[] isNot() default {};
}
