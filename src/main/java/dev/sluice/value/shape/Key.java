package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A setting's key in JSON, where Java doesn't allow that word as a name. */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Key {
    /** The key, such as {@code else}. */
    String value();
}
