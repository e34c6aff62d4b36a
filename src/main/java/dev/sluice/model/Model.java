package dev.sluice.model;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.outbound.AwsSignature;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.script.Env;
import dev.sluice.script.Template;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.math.BigDecimal;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A model as an admin has connected it. Flows refer to it by name, so it can be swapped under them. */
public record Model(
        @Name String name,
        @Nullable String label,
        @EditedAs(Control.TEXT_AREA) @Nullable String description,
        @EditedAs(Control.NONE) @Nullable String renamedFrom,
        Provider provider,

        @Help("The provider's own name for it. It can be {{ $env.NAME }}.") @Nullable
        String model,

        @Help(
                "With the version segment, such as /v1, and any query. It can have {{ $env.NAME }} in it. Left out, it is the vendor's.")
        @Nullable
        String baseUrl,

        @Help("The name of the secret that holds its key.") @Name @Nullable
        String apiKeySecret,

        @Help("What that secret is, and so how it is sent.") @Default("api-key")
        ModelAuth auth,

        @Help("For an AWS access key, where the base URL doesn't name the region.") @Nullable
        String region,

        @Help("Sent with each request, such as anthropic-workspace-id.")
        ModelHeaders headers,

        @Help("In tokens. Long conversations are summarised before they fill it.") @Range(min = 1) @Nullable
        Integer contextWindow,

        @Default("{}") Price price,
        List<String> tags,
        @Default("{}") Supports supports,

        @Help("What a scripted model plays back. The last turn repeats.")
        List<ScriptedTurn> turns,

        @Help("No bundle replaces it, and an export only says that it is needed.")
        boolean ownedByInstallation)
        implements Named {

    private static final Pattern BEDROCK = Pattern.compile("bedrock-(runtime|mantle)[\\w-]*\\.([\\w-]+)\\.");

    /** Per million tokens. Input that was read from or written to the provider's cache costs as other input, unless it has a price. */
    public record Price(
            @Range @Nullable BigDecimal input,
            @Range @Nullable BigDecimal output,
            @Range @Nullable BigDecimal cacheRead,
            @Range @Nullable BigDecimal cacheWrite) {
        /** @param inputTokens with those read from and written to the cache */
        public Usage usage(long inputTokens, long read, long written, long outputTokens) {
            BigDecimal plain = requireNonNullElse(input, BigDecimal.ZERO);
            BigDecimal cost = plain.multiply(BigDecimal.valueOf(Math.max(0, inputTokens - read - written)))
                    .add(requireNonNullElse(cacheRead, plain).multiply(BigDecimal.valueOf(read)))
                    .add(requireNonNullElse(cacheWrite, plain).multiply(BigDecimal.valueOf(written)))
                    .add(requireNonNullElse(output, BigDecimal.ZERO).multiply(BigDecimal.valueOf(outputTokens)));
            return new Usage(inputTokens, outputTokens, cost.movePointLeft(6));
        }
    }

    public record Supports(
            @Default("true") boolean temperature,
            @Default("true") boolean images,
            @Default("true") boolean pdf) {}

    public record ScriptedTurn(
            @EditedAs(Control.TEXT_AREA) @Nullable String text, List<ScriptedCall> calls) {}

    public record ScriptedCall(
            String name,
            @Default("{}") @EditedAs(Control.TEXT_AREA) JsonNode input) {}

    public boolean isScripted() {
        return provider == Provider.SCRIPTED;
    }

    /** Whether its cost can be counted. A price of 0 counts, and a scripted model costs nothing. */
    public boolean hasPrice() {
        return isScripted() || price.input() != null || price.output() != null;
    }

    /** @param budget such as "the agent's maxCost" */
    public String whyUncounted(String budget) {
        return "The model %s has no price, so %s would never be used up. An admin can give it one, which may be 0."
                .formatted(name, budget);
    }

    /** Whether it can be shown an image or a PDF of that type. */
    public boolean takes(String mimeType) {
        return !isScripted() && (mimeType.equals("application/pdf") ? supports.pdf() : supports.images());
    }

    public Model withoutFiles() {
        ObjectNode json = ShapeWriter.write(this).asObject();
        json.withObjectProperty("supports").put("images", false).put("pdf", false);
        return Shapes.read(Model.class, json);
    }

    /** Those of the installation's values that its address and its provider's name for it read. */
    public List<String> envNames() {
        return Env.namesIn(Json.array().add(baseUrl).add(model)).toList();
    }

    /** With those values filled in. Throws if one is missing. */
    public Model in(Env env) {
        if (!Binding.isIn(Json.array().add(baseUrl).add(model))) return this;
        ObjectNode json = ShapeWriter.write(this).asObject();
        if (baseUrl != null) json.put("baseUrl", env.fill(baseUrl));
        if (model != null) json.put("model", env.fill(model));
        return Shapes.read(Model.class, json);
    }

    public boolean isClaude() {
        return caption().toLowerCase(Locale.ROOT).contains("claude");
    }

    /** Whether OpenAI or Azure serves it, and no other server that speaks their protocols. */
    public boolean isAtOpenAi() {
        return provider.isOpenAi() && Authority.of(url("")).host().matches(".*\\.(openai\\.com|openai\\.azure\\.com)");
    }

    /** Empty if the region is not known. */
    Optional<AwsSignature> awsSignature() {
        Matcher host = BEDROCK.matcher(Authority.of(url("")).host());
        boolean isNamed = host.find();
        return Optional.ofNullable(region == null && isNamed ? host.group(2) : region)
                .map(region -> new AwsSignature(
                        region, isNamed && host.group(1).equals("mantle") ? "bedrock-mantle" : "bedrock"));
    }

    /** The provider's name for it, which is shown beside its own. */
    public String caption() {
        return isScripted() ? "scripted" : requireNonNullElse(model, "");
    }

    /** @param path may have a query, which is added to that of the base URL */
    public URI url(String path) {
        envNames().forEach(missing -> {
            throw Failure.configuration("The model %s can't be used: %s".formatted(name, Env.whyMissing(missing)));
        });
        String[] base =
                requireNonNullElse(baseUrl, provider.baseUrl()).split("#", 2)[0].split("\\?", 2);
        String query = base.length == 1 || base[1].isEmpty() ? "" : (path.contains("?") ? "&" : "?") + base[1];
        return HttpRequest.url(base[0].replaceAll("/+$", "") + path + query);
    }

    public void check(String place, Env env, Problems problems) {
        var inBindings = new Problems();
        BiConsumer<String, String> checkValues = (key, text) -> {
            List<String> missing = Env.namesIn(Json.of(text))
                    .filter(read -> !read.isEmpty() && !env.names().contains(read))
                    .toList();
            missing.forEach(read -> inBindings.add(key, Env.whyMissing(read)));
            if (missing.isEmpty()) inBindings.catching(key, () -> env.fill(text));
        };
        checkValues.accept("/baseUrl", requireNonNullElse(baseUrl, ""));
        checkValues.accept("/model", requireNonNullElse(model, ""));
        problems.addAll(place, inBindings.list());
        if (inBindings.list().isEmpty()) in(env).check(place, problems);
    }

    void check(String place, Problems problems) {
        if (isScripted() == turns.isEmpty()) {
            problems.add(
                    place + "/turns",
                    isScripted() ? "A scripted model needs at least one turn." : "Only a scripted model has turns.");
        }
        Template.check(ShapeWriter.write(turns), place + "/turns", List.of(ScriptedModel.RESULTS), problems);
        if (isScripted()) return;
        if (model == null || model.isBlank())
            problems.add(place + "/model", "model is required: the provider's own name for it.");
        checkConnection(place, problems);
    }

    void checkConnection(String place, Problems problems) {
        headers.check(place + "/headers", problems);
        problems.catching(place + "/baseUrl", () -> {
            url("");
            if (auth == ModelAuth.AWS_ACCESS_KEY && awsSignature().isEmpty())
                throw Failure.validation("This address names no AWS region, so set region.");
        });
    }
}
