package dev.sluice.api;

import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ServerRoutes {
    private final Database database;

    ServerRoutes(Database database) {
        this.database = database;
    }

    @GetMapping("/actuator/health")
    Map<String, String> health() {
        database.ping();
        return Map.of("status", "UP");
    }

    /** Otherwise the screens would answer, with a page. */
    @RequestMapping({"/api/**", "/hooks/**"})
    void unknown(HttpServletRequest request) {
        throw Failure.notFound("route", request.getMethod() + " " + request.getRequestURI());
    }
}
