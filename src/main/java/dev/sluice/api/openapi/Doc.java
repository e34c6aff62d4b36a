package dev.sluice.api.openapi;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes a route for the OpenAPI document, beyond its mapping and its return type. A test checks that every route has one. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Doc {
    enum Key {
        REQUIRED,
        /** Whether a key is needed depends on the trigger. */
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

    /** The type of its JSON response, where the method writes that by itself. */
    Class<?> gives() default void.class;

    /** The type of an answer that is not JSON. */
    String answer() default "";

    /** Whether it can answer with server-sent events. */
    boolean streams() default false;

    /** Its query parameters, each as "name: description". A list's limit and after are added automatically. */
    String[] query() default {};

    /** A record whose settings are further parameters of its query. */
    Class<?> queried() default void.class;

    String[] headers() default {};

    Key key() default Key.REQUIRED;

    /** False for a catch-all route, which is left out of the document. */
    boolean listed() default true;
}
