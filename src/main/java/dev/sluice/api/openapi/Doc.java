package dev.sluice.api.openapi;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What OpenAPI says of a route, beyond what its mapping and its return type tell. A test holds that every route has one. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Doc {
    enum Key {
        REQUIRED,
        /** It depends on the trigger. */
        OPTIONAL,
        NONE
    }

    /** Marks the parameter that a route's JSON body is read into. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Body {}

    String value();

    /** The type of its JSON body, where the method reads that by itself and so has no {@link Body} parameter. */
    Class<?> takes() default void.class;

    /** The types of a body that is not JSON. */
    String[] body() default {};

    /** Its JSON answer, where the method writes that by itself. */
    Class<?> gives() default void.class;

    /** The type of an answer that is not JSON. */
    String answer() default "";

    /** Whether it can answer with server-sent events. */
    boolean streams() default false;

    /** Each as "name: what it is". A list's limit and after are added. */
    String[] query() default {};

    /** A record whose settings are further parameters of its query. */
    Class<?> queried() default void.class;

    String[] headers() default {};

    Key key() default Key.REQUIRED;

    /** False for what stands in for other routes, or for none. */
    boolean listed() default true;
}
