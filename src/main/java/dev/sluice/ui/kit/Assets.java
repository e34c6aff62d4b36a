package dev.sluice.ui.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Image;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.ClassPathResource;

/** The files that the frontend build makes. */
public final class Assets {
    private static final String VERSION = version();

    private Assets() {}

    private static String version() {
        try {
            return new ClassPathResource("assets.version").getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String url(String file) {
        return versioned("assets/" + file);
    }

    static String versioned(String path) {
        return "%s?v=%s".formatted(path, VERSION);
    }

    /** The canvas and the binding editor, which are too large to load with every screen. */
    public static void loadDesigner(UI ui) {
        ui.getPage().addJsModule("context://" + url("designer.js"));
    }

    public static Image logo() {
        var logo = new Image(url("logo.svg"), "Sluice");
        logo.setWidth("28px");
        return logo;
    }
}
