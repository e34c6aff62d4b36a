package dev.sluice.value;

import java.util.Locale;

/** The types of properties, params and variables. */
public enum Type {
    STRING("text"),
    INTEGER("a whole number of at most 64 bits"),
    DECIMAL("a number"),
    BOOLEAN("true or false"),
    DATE("a date such as 2027-03-28"),
    DATETIME("a time with its zone, such as 2027-03-28T09:00:00Z"),
    ENUM("one of the allowed values"),
    REFERENCE("the id of an object"),
    JSON("JSON");

    private final String description;

    Type(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
