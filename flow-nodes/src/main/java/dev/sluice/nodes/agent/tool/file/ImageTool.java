package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.effect.ImageEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.model.Images;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "image",
        icon = "image",
        help =
                "Lets the agent have an image drawn, or one changed, into a data source of a file class. It is saved when that is persisted.")
record ImageTool(
        @OfFiles DataSourceRef dataSource,

        @Help("An image model behind an OpenAI-compatible endpoint.")
        ModelRef model,

        @Help("Forced onto every image.") PropertyValues values)
        implements Tool, UsesDataSource, Checked {

    private static final int MAX_PROMPT = 32_000;

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        JsonNode forced = frame.step("pinned", JsonNode.class, scope -> scope.resolve(values.json()));
        FileBudget budget = session.shared(FileBudget.class, FileBudget::new);
        String source = dataSource.name();
        String description = "Draws an image, or changes one, and adds it to %s as a new file.".formatted(source);
        List<ToolArgument> arguments = List.of(
                ToolArgument.text("prompt", "What it should show, or what to change.", true),
                ToolArgument.text("name", "For the file, without an ending.", false),
                ToolArgument.text("size", "Such as 1024x1024.", false),
                ToolArgument.text("original", "The id of an image in %s to start from.".formatted(source), false));
        BiFunction<Frame, JsonNode, JsonNode> draw = (call, input) -> draw(call, input, forced, budget, session);
        return List.of(
                new ToolFunction("generate_image", description, arguments, true, draw, "Drew an image").leaving());
    }

    private JsonNode draw(Frame call, JsonNode input, JsonNode forced, FileBudget budget, ToolSession session) {
        Model chosen = model.in(call.context()).orElseThrow();
        String prompt = Json.spliced(input.path("prompt"));
        if (prompt.isBlank() || prompt.length() > MAX_PROMPT)
            throw Failure.validation("A prompt has 1 to %,d characters.".formatted(MAX_PROMPT));
        String name = Json.isAbsent(input.path("name"))
                ? "image" + (budget.created.size() + 1)
                : Json.spliced(input.path("name")).replaceFirst("(?i)\\.(png|jpe?g|webp|gif)$", "");
        ObjectClass.requireFileName(name + ".webp");
        budget.filesCreated.require(1);
        String id = Json.spliced(input.path("original"));
        TrackedObject original =
                id.isEmpty() ? null : call.step("original", TrackedObject.class, scope -> find(id, scope));
        // Recorded as a model's reply, so it is metered and logged like one. The $ keeps it apart from the agent's.
        Frame frame = call.at("$image").at(1);
        if (frame.budgetIsSpent()) throw Failure.limit("There is no budget left for an image.");
        frame.log(
                "request",
                new Event.ModelRequested(
                        chosen.name(), 1, new Event.Briefing("", "", prompt, List.of(), 0, null), null));
        Reply reply = frame.call("model", Event.ModelReplied.class, context -> {
                    Message.ShownFile shown = original == null
                            ? null
                            : shown(original.content(
                                    call.context().classOf(dataSource.name()).orElseThrow(), context.reads()));
                    Images.GeneratedImage drawn = context.perform(new ImageEffect(new Images.ImageRequest(
                            chosen, prompt, input.path("size").stringValue(null), shown)));
                    String type = imageType(drawn.bytes())
                            .orElseThrow(() -> new Failure(
                                    Failure.MODEL, "What the model %s gave is no image.".formatted(chosen.name())));
                    var image = new FileContent(name + type.replace("image/", "."), type, drawn.bytes());
                    NewFile file = NewFile.of(dataSource.name(), image, context);
                    var made = new Reply(Json.text(file), List.of(), Reply.Stop.END, drawn.usage(), null, null);
                    return new Event.ModelReplied(chosen.name(), 1, made);
                })
                .reply();
        NewFile file = Json.MAPPER.readValue(reply.text(), NewFile.class);
        return NewFile.add(List.of(file), forced, budget, source -> session.author(this, source), call)
                .get(0);
    }

    private TrackedObject find(String id, Scope scope) {
        String name = dataSource.name();
        return scope.source(name).find(id).orElseThrow(() -> Failure.notFound("file in " + name + " with the id", id));
    }

    private static Optional<String> imageType(byte[] bytes) {
        return FileForModel.trueType(bytes).filter(type -> type.startsWith("image/"));
    }

    private static Message.ShownFile shown(FileContent file) {
        return new Message.ShownFile(
                file.name(),
                imageType(file.bytes()).orElseThrow(() -> Failure.validation(file.name() + " is no image.")),
                file.bytes());
    }

    @Override
    public void check(Check check) {
        values.requireOne(check);
        if (model.in(check.context())
                .filter(chosen -> !chosen.provider().isOpenAi())
                .isPresent())
            check.problem(model, "Images need a model whose provider is openai-chat or openai-responses.");
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("generate_image", "Images · " + dataSource.name(), List.of(model.name()));
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }
}
