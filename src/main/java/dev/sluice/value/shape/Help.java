package dev.sluice.value.shape;

import dev.sluice.value.PluginApi;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What a setting is for, shown beside its field and on its reference page. */
@PluginApi
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Help {
    /** A sentence or two. */
    String value();
}
