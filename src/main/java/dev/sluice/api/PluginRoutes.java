package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.plugin.Plugin;
import dev.sluice.plugin.Plugins;
import dev.sluice.plugin.ReferencePages;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
record PluginRoutes(Plugins plugins) {

    @Doc("This server's plug-ins, with what each adds or why it did not load")
    @GetMapping("/plugins")
    Page<Plugin> list(User caller, Paging paging) {
        return paging.slice(plugins.list(caller));
    }

    @Doc(value = "The reference page of a node, tool or trigger, such as log or web-tool", answer = "text/markdown")
    @GetMapping("/reference/{page}")
    void reference(User caller, @PathVariable String page, HttpServletResponse response) throws IOException {
        JsonBodies.send(
                200,
                "text/markdown; charset=utf-8",
                ReferencePages.read(caller, page).getBytes(UTF_8),
                response);
    }
}
