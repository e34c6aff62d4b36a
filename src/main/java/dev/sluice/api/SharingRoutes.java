package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.value.Named;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Who owns, edits and views a flow or a class. */
@RestController
@RequestMapping("/api/v1")
record SharingRoutes(Catalog catalog, Drafts drafts, Publisher publisher, Users users) {
    record ListedClass(String name, List<String> owners, List<String> properties) {}

    static final String SCOPE = "scope: mine, shared (with one of your roles) or all";

    static Sharing.Scope scope(HttpServletRequest request) {
        return Sharing.Scope.of(requireNonNullElse(request.getParameter("scope"), "all"));
    }

    @Doc("A flow's owners, editors and viewers")
    @GetMapping("/flows/{flow}/sharing")
    Sharing ofFlow(User caller, @PathVariable String flow) {
        return Sharing.of(drafts.get(caller, flow), users);
    }

    @Doc("Changes what is given of them at once, and publishes nothing else of the draft")
    @PatchMapping("/flows/{flow}/sharing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void shareFlow(User caller, @PathVariable String flow, @Body Sharing sharing) {
        publisher.shareFlow(caller, flow, sharing);
    }

    @Doc(value = "The classes that you may open", query = SCOPE)
    @GetMapping("/classes")
    Page<ListedClass> classes(User caller, Paging paging, HttpServletRequest request) {
        Sharing.Scope scope = scope(request);
        return paging.slice(catalog.snapshot().schema().classes().stream()
                .filter(dataClass -> scope.has(dataClass, caller))
                .map(dataClass -> new ListedClass(
                        dataClass.name(),
                        Sharing.ownersOf(dataClass, users),
                        Named.names(dataClass.definition().properties())))
                .toList());
    }

    @Doc("A class's owners, editors and viewers")
    @GetMapping("/classes/{name}/sharing")
    Sharing ofClass(User caller, @PathVariable String name) {
        return Sharing.of(catalog.snapshot().schema().openTo(caller, name), users);
    }

    @Doc("Changes what is given of them")
    @PatchMapping("/classes/{name}/sharing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void shareClass(User caller, @PathVariable String name, @Body Sharing sharing) {
        publisher.shareClass(caller, name, sharing);
    }
}
