package dev.sluice.data.sql;

/** The SQL that a database speaks. */
public enum Dialect {
    POSTGRESQL("PostgreSQL"),
    MYSQL("MySQL"),
    MARIADB("MariaDB");

    private final String product;

    Dialect(String product) {
        this.product = product;
    }

    /** A name as an identifier. JDBC drivers take no question mark in one for a parameter. */
    public String quoted(String name) {
        String quote = this == POSTGRESQL ? "\"" : "`";
        return quote + name.replace(quote, quote + quote) + quote;
    }

    @Override
    public String toString() {
        return product;
    }
}
