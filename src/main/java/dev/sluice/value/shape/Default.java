package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A setting's value when it is left out, as JSON (an enum's or a string's without quotes). Without this, a list is
 * empty, a boolean is false, a {@code @Nullable} setting is null, and any other is required.
 */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Default {
    /** The value, such as {@code "10"}. */
    String value();
}
