package dev.sluice.data.external;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Texts;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Tells from its name whether a column looks personal. A wrong mark is easily taken off, so it errs towards marking. */
final class PersonalColumns {
    private static final Pattern SENSITIVE = words("""
            password passwd pwd passphrase secret token salt (api|private|access)_?key otp ssn social_security national_?(id|insurance) passport tax_?(id|number)
            personnummer f(o|ø)dselsnummer iban (credit_?)?card_?(number|no) credit_?card cvv (bank_?)?account_?(number|no)
            diagnos(is|es) health medical allerg(y|ies) disability religion ethnicity race sexual_orientation""");

    private static final Pattern PERSONAL = words("""
            e_?mail(address)? mail e_?post correo courriel (tele|cell|mobile)?phone(number)? tel telefon(o|e|nummer)? mobile? fax
            add?ress?e?\\d? addr direccion street strasse zip(code)? post(al)?_?(code|nummer) plz
            (first|last|middle|given|family|full|sur|maiden|nick|user|contact|display|customer|employee|patient|f|l)_?name (vor|nach)name (for|etter)navn apellidos? prenom
            birth(date|day)? dob geburtsdatum gender sex nationality marital salary wage ip lat(itude)? lng lon(gitude)? photo avatar""");

    private static final Pattern OF_PEOPLE = words(
            "(customer|client|employee|user|person|contact|patient|member|student|candidate|lead|subscriber|guest)s? people staff");

    private static final int UUID_LENGTH = 36;

    private PersonalColumns() {}

    private static Pattern words(String choices) {
        return Pattern.compile("(^|_)(" + String.join("|", choices.strip().split("\\s+")) + ")(?=$|_)");
    }

    static Optional<Property.Gdpr> mark(TableInfo table, ColumnInfo column) {
        return mark(table.name(), column.name(), column, table.key().contains(column.name()));
    }

    /** A foreign key may have a personal key's values under any name, unless it is a number or a UUID for a key that looks harmless. */
    static boolean mayBePersonalKey(TableInfo table, ColumnInfo column) {
        boolean isPlain = column.kind() == ColumnInfo.Kind.INTEGER || column.kind() == ColumnInfo.Kind.UUID;
        return mark(table, column).isPresent()
                || table.foreignKeys().stream()
                        .anyMatch(foreign -> foreign.referenceOf(column.name())
                                .filter(name -> !isPlain
                                        || mark(foreign.table(), name, column, true)
                                                .isPresent())
                                .isPresent());
    }

    /** @param column one of the same type */
    private static Optional<Property.Gdpr> mark(String table, String columnName, ColumnInfo column, boolean isKey) {
        String name = snakeCase(columnName);
        // address_id only numbers the addresses, while national_id is what it says.
        boolean isNumbering = name.endsWith("_id")
                && isKey
                && (column.kind() != ColumnInfo.Kind.TEXT || column.length().equals(Optional.of(UUID_LENGTH)));
        Predicate<Pattern> has =
                words -> words.matcher(name).results().anyMatch(word -> !isNumbering || word.end() == name.length());
        if (has.test(SENSITIVE)) return Optional.of(Property.Gdpr.SENSITIVE);
        boolean isPersonal = (has.test(PERSONAL) && column.kind() != ColumnInfo.Kind.BOOLEAN)
                || (name.equals("name") && OF_PEOPLE.matcher(snakeCase(table)).find());
        return Optional.of(Property.Gdpr.PERSONAL).filter(_ -> isPersonal);
    }

    private static String snakeCase(String name) {
        return Texts.fold(name.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})|[^\\p{L}\\p{Nd}]+", "_"));
    }
}
