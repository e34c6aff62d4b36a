package dev.sluice.connect;

import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Named;
import java.net.URI;
import java.util.List;

/** Another Sluice, as an admin has added it. Its key is kept apart. This is a stored format. */
public record OtherInstallation(String name, String url, List<String> sharedWith) implements Named {
    public URI address(String path) {
        return HttpRequest.url(url + path);
    }
}
