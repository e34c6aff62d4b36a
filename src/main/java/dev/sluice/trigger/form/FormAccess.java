package dev.sluice.trigger.form;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.Guest;
import dev.sluice.access.SignIn;
import dev.sluice.access.SignIns;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.trigger.ActiveTrigger;
import dev.sluice.trigger.TriggerRegistry;
import dev.sluice.trigger.hook.EmbedTokens;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.trigger.hook.RateLimits;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.words.Languages;
import dev.sluice.words.VisitorWords;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Finds forms, and decides who may use them. */
@Service
public class FormAccess {
    private static final Pattern SECRET = Pattern.compile("[\\w-]{20,100}");

    /** Pages, searches and a look at the progress every second are far more than submissions. */
    private static final int LEAST_VIEWS_PER_MINUTE = 600;

    private static final int UNKNOWN_SENDERS_PER_MINUTE = 120;

    public record PublishedForm(ActiveTrigger active, FormTrigger trigger) {
        public String title() {
            return trigger.shownName(active.context().action());
        }

        /** A signed-in user's press must not be had from a frame that another site has hidden. */
        public List<String> framedBy() {
            if (!trigger.origins().isEmpty())
                return Stream.concat(Stream.of("'self'"), trigger.origins().stream())
                        .toList();
            return List.of(trigger.auth() instanceof Auth.ApiKey ? "'self'" : "*");
        }

        public VisitorWords words(HookRequest request) {
            return trigger.wordsFor(
                    request.header("accept-language"), active.context().action());
        }
    }

    private final RateLimits submissions = new RateLimits();
    private final RateLimits views = new RateLimits();
    private final TriggerRegistry registry;
    private final BrowserTokens browserTokens;
    private final EmbedTokens embedTokens;
    private final SignIns signIns;
    private final TimeZones zones;

    FormAccess(
            TriggerRegistry registry,
            BrowserTokens browserTokens,
            EmbedTokens embedTokens,
            SignIns signIns,
            TimeZones zones) {
        this.registry = registry;
        this.browserTokens = browserTokens;
        this.embedTokens = embedTokens;
        this.signIns = signIns;
        this.zones = zones;
    }

    private Stream<PublishedForm> all() {
        return registry.all().stream()
                .flatMap(active -> active.trigger() instanceof FormTrigger trigger
                        ? Stream.of(new PublishedForm(active, trigger))
                        : Stream.empty());
    }

    public Optional<PublishedForm> find(String path) {
        return all().filter(form -> form.trigger().path().equals(path)).findFirst();
    }

    /** Those whose action this user may run. An app's forms are opened from that app. */
    public List<PublishedForm> formsOf(User user) {
        return all().filter(form -> !(form.trigger().auth() instanceof Auth.Token)
                        && form.active().state().isOn()
                        && form.active().context().action().mayBeCalledBy(user))
                .sorted(Comparator.comparing(form -> Texts.fold(form.title())))
                .toList();
    }

    /** For a request that only reads. A signed-in user's session counts here, and gets them the token that sends the form. */
    FormVisit toView(PublishedForm form, HookRequest request, @Nullable SignIn session) {
        if (form.trigger().auth() instanceof Auth.Anyone(int perMinute))
            views.count(form.active().id(), Math.max(LEAST_VIEWS_PER_MINUTE, perMinute), request.address());
        JsonNode query = request.query();
        // A user's token in a link would have whoever follows it fill the form in for that user.
        String token = tokenOf(request, form.trigger().auth() instanceof Auth.Token ? query : Json.object());
        if (token.isEmpty()
                && form.trigger().auth() instanceof Auth.ApiKey
                && session != null
                && signIns.isValid(session))
            token = browserTokens.issueForForm(session, form.active().realm());
        return visit(form, request, query, token);
    }

    /** Before its body is read. Without a script the token is in the body, and until then the sender may be anyone. */
    void admitSubmission(PublishedForm form, HookRequest request) {
        String token = tokenOf(request, Json.object());
        if (form.trigger().auth() instanceof Auth.Anyone(int perMinute))
            submissions.count(form.active().id(), perMinute, request.address());
        else if (token.isEmpty()) submissions.count(form.active().id(), UNKNOWN_SENDERS_PER_MINUTE, request.address());
        else visit(form, request, Json.object(), token);
        form.active().requireOn();
    }

    /** No cookie counts here, so no other site can send a form as someone. */
    FormVisit toSubmit(PublishedForm form, HookRequest request, JsonNode sent) {
        return visit(form, request, sent, tokenOf(request, sent));
    }

    private static String tokenOf(HookRequest request, JsonNode fields) {
        return ApiKeys.bearer(request.header("authorization"))
                .orElse(fields.path(FormVisit.TOKEN).stringValue(""));
    }

    private FormVisit visit(PublishedForm form, HookRequest request, JsonNode fields, String token) {
        ActiveTrigger active = form.active();
        active.requireInService();
        String submission = fields.path(FormVisit.SUBMISSION).stringValue(Ids.token());
        if (!SECRET.matcher(submission).matches()) throw Failure.notFound("submission", submission);
        Auth auth = form.trigger().auth();
        User account = auth instanceof Auth.ApiKey
                ? browserTokens.callerOfForm("Bearer " + token, active.realm())
                : active.requireAccount();
        Guest guest = switch (auth) {
            case Auth.Token jwt -> embedTokens.guest(jwt, "Bearer " + token, active.realm());
            case Auth.Anyone _ -> Guest.visitor(submission);
            case Auth.ApiKey _, Auth.Basic _, Auth.Header _, Auth.Signed _ -> null;
        };
        active.context().action().requireMayBeCalledBy(account);
        String zone = fields.path(FormVisit.ZONE).stringValue("");
        return new FormVisit(
                active,
                form.trigger(),
                account,
                guest,
                auth instanceof Auth.Anyone ? "" : token,
                submission,
                form.words(request),
                Languages.accepted(request.header("accept-language")).stream()
                        .findFirst()
                        .map(Locale::forLanguageTag)
                        .orElse(Locale.ENGLISH),
                Failure.attempt(() -> Texts.zone(zone)).orElseGet(() -> zones.of(account)));
    }
}
