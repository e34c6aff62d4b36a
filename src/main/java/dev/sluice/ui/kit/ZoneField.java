package dev.sluice.ui.kit;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.combobox.ComboBox;
import dev.sluice.value.Texts;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Picks a time zone by any word of its name. It is empty for none. */
public final class ZoneField extends ComboBox<String> {
    private static final List<String> ZONES = ZoneId.getAvailableZoneIds().stream()
            .filter(zone -> zone.equals("UTC") || zone.matches("(?!Etc|SystemV|US).+/.+"))
            .sorted()
            .toList();

    /** @param otherwise the placeholder: the zone that applies while it is empty */
    public ZoneField(@Nullable String zone, String otherwise) {
        setItems(ZoneField::matches, ZONES);
        addCustomValueSetListener(typed -> setValue(named(typed.getDetail())));
        setValue(zone);
        setPlaceholder(otherwise);
        setClearButtonVisible(true);
    }

    public ZoneField labelled(String help) {
        setLabel("Time zone");
        setHelperText(help);
        setWidthFull();
        return this;
    }

    public String name() {
        return getOptionalValue().orElse("");
    }

    public static Optional<String> browserZone() {
        return Optional.ofNullable(
                        UI.getCurrent().getPage().getExtendedClientDetails().getTimeZoneId())
                .filter(ZONES::contains);
    }

    /** Only a whole name or a whole city is taken for a zone. "EST" is part of America/Creston, and "IST" of Europe/Istanbul. */
    private static String named(String typed) {
        String ending = "/" + Texts.fold(typed.strip().replace(' ', '_'));
        return ZONES.stream()
                .filter(zone -> Texts.fold("/" + zone).endsWith(ending))
                .findFirst()
                .orElse(typed);
    }

    private static boolean matches(String zone, String typed) {
        return words(zone).contains(words(typed));
    }

    private static String words(String text) {
        return " " + Texts.fold(text.strip()).replaceAll("[/_-]", " ");
    }
}
