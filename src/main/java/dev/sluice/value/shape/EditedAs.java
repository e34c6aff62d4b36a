package dev.sluice.value.shape;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Chooses a setting's control in the settings panel, where its type alone does not say enough. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface EditedAs {
    enum Control {
        /** For long text or JSON. */
        TEXT_AREA,
        /** For a string that names a class. */
        CLASS_PICKER,
        /** For JSON that is a list of conditions. */
        FILTER,
        GRANTED_PROPERTIES,
        /** For JSON that is a value of the type that its record declares, such as a param's default. */
        DECLARED_VALUE,
        /** For a map from an MCP server's tools to some of their arguments. */
        MCP_TARGETS,
        /** No control unless the setting has a problem. For what should seldom change, such as a trigger's id. */
        ONLY_IF_WRONG,
        /** No control. */
        NONE
    }

    Control value();
}
