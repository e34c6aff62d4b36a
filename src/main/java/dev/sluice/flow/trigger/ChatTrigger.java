package dev.sluice.flow.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.ParamRef;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Offers;
import dev.sluice.value.shape.VisibleWhen;
import dev.sluice.words.WordOverride;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "chat",
        icon = "messages-square",
        help =
                "Runs the action for each message in a conversation: in Sluice, on your own site, or from any OpenAI or AG-UI client.")
public record ChatTrigger(
        @Help(Trigger.ID) @EditedAs(Control.ONLY_IF_WRONG) @Nullable
        String id,

        @Help("What the widget and other clients call it. No other chat may have it.") @Name
        String name,

        @Help("Gets what the person wrote.") ParamRef param,

        @Help("A data source of $Message. It gets the conversation so far, and what is added to it is saved.")
        DataSourceRef messages,

        @Offers({"key", "public", "jwt"}) Auth auth,

        @Help("The service account that its runs act as, unless the caller has an API key.")
        @VisibleWhen(setting = "auth/type", isNot = "key")
        @Nullable
        RunAs runAs,

        @Help(
                "The sites whose pages may use it, such as https://shop.example or https://*.example.com. With none, any site may.")
        List<String> origins,

        @Help(
                "Lets visitors and an app's users set a goal with /goal, which can take many turns. Users with a key always can.")
        boolean guestGoals,

        @Heading("In the widget") @Help("Left out, it is made from the name.") @Nullable
        String label,

        @Help("Shown before the first message. The agent doesn't see it.") @Nullable
        String greeting,

        @Help("People can attach images, PDFs and text, which the agent is shown.") @Default("true")
        boolean attachments,

        @Help("A model at an OpenAI-compatible transcription endpoint. With one, the widget has a microphone.")
        @Nullable
        ModelRef transcriptionModel,

        @Help(HasWords.HELP) List<WordOverride> words)
        implements Trigger, Checked, HasWords {

    @Override
    public String title() {
        return name.isEmpty() ? "Chat" : "Chat " + name;
    }

    /** What people know it by. */
    public String shownName() {
        return requireNonNullElse(label, Texts.label(name));
    }

    @Override
    public String surface() {
        return "chat";
    }

    @Override
    public Map<String, String> ownWords(Action action) {
        return new TreeMap<>(Map.of("label", shownName(), "greeting", requireNonNullElse(greeting, "")));
    }

    @Override
    public Optional<String> claim() {
        return Optional.of("chat " + Texts.fold(name));
    }

    @Override
    public String claimSetting() {
        return "name";
    }

    @Override
    public @Nullable RunAs serviceAccount() {
        return auth instanceof Auth.ApiKey ? null : runAs;
    }

    @Override
    public void check(Check check) {
        auth.checkAccount(this, runAs, check);
        if (auth instanceof Auth.Basic || auth instanceof Auth.Header || auth instanceof Auth.Signed)
            check.problem(auth, "A browser can't keep a shared secret. A chat takes key, public or jwt.");
        param.in(check.context())
                .filter(text -> text.type() != Type.STRING || text.list())
                .ifPresent(text -> check.problem(
                        param, "%s is %s, and a message is a string.".formatted(text.name(), text.valueType())));
        check.context()
                .classOf(messages.name())
                .filter(held -> !held.isBuiltIn())
                .ifPresent(held -> check.problem(
                        messages,
                        "%s holds %s objects, not %s.".formatted(messages.name(), held.name(), MessageClass.NAME)));
        requireParams(List.of(param.name()), "param", check);
        checkOrigins(origins, check);
        checkWords(check);
        Optional.ofNullable(transcriptionModel)
                .flatMap(named -> named.in(check.context()))
                .filter(model -> !model.provider().isOpenAi())
                .ifPresent(model -> check.problem(
                        this,
                        "transcriptionModel",
                        "%s is %s, and transcription needs an OpenAI-compatible model."
                                .formatted(model.name(), model.provider())));
    }
}
