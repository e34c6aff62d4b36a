package dev.sluice.value.shape;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** An interface to which plug-ins can add kinds, so that a stored document may have a kind that this server lacks. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Extensible {
    /** What such a part is read as. */
    Class<? extends UnknownKind> unknown();
}
