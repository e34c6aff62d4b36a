package dev.sluice.trigger.form;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Guest;
import dev.sluice.access.User;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.trigger.ActiveTrigger;
import dev.sluice.value.Texts;
import dev.sluice.words.VisitorWords;
import java.net.URLEncoder;
import java.text.DecimalFormatSymbols;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One request of a person to a form, once it is known who they are.
 *
 * @param token what their next request shows to be known again. Empty for a visitor
 * @param submission the secret that names what they send, and finds its result
 * @param locale their browser's, which may be another than that of the words
 */
record FormVisit(
        ActiveTrigger active,
        FormTrigger trigger,
        User account,
        @Nullable Guest guest,
        String token,
        String submission,
        VisitorWords words,
        Locale locale,
        ZoneId zone) {
    /** The form's own fields and query parameters. No param's name has a dot. */
    static final String TOKEN = "form.token";

    static final String SUBMISSION = "form.submission";
    static final String ZONE = "form.zone";
    static final String PICKER = "form.picker";
    static final String SEARCH = "form.search";
    static final String FILE = "form.file";

    FlowContext context() {
        return active.context();
    }

    Schema schema() {
        return context().catalog().schema();
    }

    User caller() {
        return guest == null ? account : guest.withRolesOf(account);
    }

    List<FormField> fields() {
        return FormField.allOf(trigger, context());
    }

    String labelOf(String name) {
        return words.texts().getOrDefault("label." + name, Texts.label(name));
    }

    char decimalSign() {
        return DecimalFormatSymbols.getInstance(locale).getDecimalSeparator() == ',' ? ',' : '.';
    }

    /** An address of this form, relative to it. An app's user has no cookie, so it has their token. */
    String link(Map<String, String> query) {
        Map<String, String> all = new TreeMap<>(query);
        if (trigger.auth() instanceof Auth.Token) all.put(TOKEN, token);
        return all.entrySet().stream()
                .map(one -> one.getKey() + "=" + URLEncoder.encode(one.getValue(), UTF_8))
                .collect(joining("&", "?", ""));
    }
}
