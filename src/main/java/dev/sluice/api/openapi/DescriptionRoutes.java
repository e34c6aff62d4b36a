package dev.sluice.api.openapi;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.BrowserTokens;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.value.Failure;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

/** Serves the OpenAPI documents. */
@RestController
@RequestMapping("/api/v1")
class DescriptionRoutes {
    private final Supplier<JsonNode> whole;
    private final Supplier<JsonNode> bundleSchema = SingletonSupplier.of(() -> BundleSchema.of(_ -> true));
    private final Catalog catalog;
    private final Drafts drafts;
    private final BrowserTokens browserTokens;

    DescriptionRoutes(
            ObjectProvider<RequestMappingHandlerMapping> routes,
            Catalog catalog,
            Drafts drafts,
            BrowserTokens browserTokens) {
        this.catalog = catalog;
        this.drafts = drafts;
        this.browserTokens = browserTokens;
        whole = SingletonSupplier.of(() -> ApiDescription.of(routes.getObject()));
    }

    @Doc(value = "This description", key = Doc.Key.NONE)
    @GetMapping("/openapi.json")
    JsonNode api() {
        return whole.get();
    }

    @Doc(value = "The JSON Schema of a bundle, with this server's plug-ins", key = Doc.Key.NONE)
    @GetMapping("/bundle.schema.json")
    JsonNode bundleSchema() {
        return bundleSchema.get();
    }

    @Doc("A published flow's description: of the actions that you may run or, if you may open the flow, of all")
    @GetMapping("/flows/{flow}/openapi.json")
    JsonNode flow(@PathVariable String flow, HttpServletRequest request) {
        User caller = browserTokens.caller(requireNonNullElse(request.getHeader("Authorization"), ""));
        CatalogSnapshot snapshot = catalog.snapshot();
        Supplier<Failure> missing = () -> Failure.notFound("published flow", flow);
        CatalogSnapshot.FlowVersion version =
                Optional.ofNullable(snapshot.flows().get(flow)).orElseThrow(missing);
        boolean opens = drafts.flowsWhere(heading -> heading.isOpenTo(caller)).contains(version.flowId());
        if (!opens && version.flow().actions().stream().noneMatch(action -> action.mayBeCalledBy(caller)))
            throw missing.get();
        return FlowDescription.of(version, snapshot.schema(), action -> opens || action.mayBeCalledBy(caller));
    }
}
