package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.SignIn;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.data.FileContent;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.run.waiting.CallbackStore;
import dev.sluice.server.Settings;
import dev.sluice.trigger.form.FormAccess;
import dev.sluice.trigger.form.FormPage;
import dev.sluice.trigger.form.Forms;
import dev.sluice.trigger.hook.Callbacks;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.words.Languages;
import dev.sluice.words.VisitorWords;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** The pages of flows' form triggers, and the addresses of their callbacks, which people may open too. */
@RestController
record FormRoutes(FormAccess access, Forms forms, Callbacks callbacks, CrossOrigin crossOrigin, Settings settings) {
    private static final String HTML = "text/html";

    record Listed(String path, String label, @Nullable String introduction, String flow, String action) {}

    @Doc("The forms that you may use. Each is served at /forms/ and its path")
    @GetMapping("/api/v1/forms")
    Page<Listed> list(User caller, Paging paging) {
        return paging.slice(access.formsOf(caller).stream()
                .map(form -> new Listed(
                        form.trigger().path(),
                        form.title(),
                        form.trigger().introduction(),
                        form.active().context().flow().name(),
                        form.active().context().action().name()))
                .toList());
    }

    @Doc(value = "A form's page, or what has come of sending it", listed = false)
    @RequestMapping(
            path = FormTrigger.PREFIX + "*/**",
            method = {RequestMethod.GET, RequestMethod.POST})
    void form(HttpServletRequest request, HttpServletResponse response) throws IOException {
        HookRequest head = HookRequests.head(request, settings);
        FormAccess.PublishedForm form =
                access.find(String.join("/", head.path())).orElse(null);
        boolean isPost = request.getMethod().equals("POST");
        try {
            if (form == null) throw Failure.notFound("form", request.getRequestURI());
            // Another site could otherwise bring up the form, by a mistake in it, with a token of its own choosing.
            if (isPost && form.trigger().auth() instanceof Auth.ApiKey && crossOrigin.isFromAnotherSite(request))
                throw Failure.permission("This form can't be sent from another site.");
            if (isPost) send(forms.submit(form, head, mostMb -> JsonBodies.body(request, mostMb)), response);
            else
                switch (forms.view(form, head, SignIn.of(request).orElse(null))) {
                    case Forms.Answer.Page(FormPage page) -> send(page, response);
                    case Forms.Answer.File(FileContent file) -> JsonBodies.sendFile(file, response);
                }
        } catch (RuntimeException e) {
            Failure refused = ProblemResponses.failure(e);
            if (form != null && !isPost && refused.code().equals(Failure.UNAUTHENTICATED) && isForUsers(form, head))
                response.sendRedirect("/" + form.trigger().addressAfterSignIn(request.getQueryString()));
            else if (head.header("accept").startsWith("application/json")) throw refused;
            else
                refuse(
                        refused,
                        form == null ? words(head) : form.words(head),
                        form == null ? List.of("*") : form.framedBy(),
                        response);
        }
    }

    /** The home page has them sign in, and sends them back. */
    private static boolean isForUsers(FormAccess.PublishedForm form, HookRequest head) {
        return form.trigger().auth() instanceof Auth.ApiKey
                && head.header("authorization").isEmpty();
    }

    @Doc(value = "A callback node's address. It takes one request: a second is 409, and a late one 410", listed = false)
    @RequestMapping(CallbackStore.PATH + "{token}")
    void callback(@PathVariable String token, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        HookRequest head = HookRequests.head(request, settings);
        boolean isPerson = head.header("accept").contains(HTML);
        try {
            if (callbacks.take(token, head, mostMb -> JsonBodies.body(request, mostMb))) {
                if (isPerson) send(FormPage.confirmed(200, words(head), false), response);
                else JsonBodies.send(200, Json.object().put("received", true), response);
            } else if (isPerson || request.getMethod().equals("HEAD"))
                send(FormPage.confirming(words(head), head.query()), response);
            else
                throw new Failure(new Failure.Info(
                        Failure.WRONG_METHOD,
                        "This address takes POST. For GET, turn on the node's acceptGet.",
                        null,
                        Json.of("POST"),
                        null));
        } catch (Failure refused) {
            if (!isPerson) throw refused;
            if (refused.code().equals(Failure.CONFLICT)) send(FormPage.confirmed(409, words(head), true), response);
            else refuse(refused, words(head), List.of(), response);
        }
    }

    private static VisitorWords words(HookRequest head) {
        return VisitorWords.of("form", Languages.accepted(head.header("accept-language")));
    }

    private static void refuse(Failure refused, VisitorWords words, List<String> framedBy, HttpServletResponse response)
            throws IOException {

        send(FormPage.refusing(ProblemResponses.prepare(refused, response), refused, words, framedBy), response);
    }

    private static void send(FormPage page, HttpServletResponse response) throws IOException {
        response.setHeader("Content-Security-Policy", page.policy());
        JsonBodies.send(page.status(), HTML + ";charset=UTF-8", page.html().getBytes(UTF_8), response);
    }
}
