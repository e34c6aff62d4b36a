package dev.sluice.effect;

import dev.sluice.flow.effect.Effect;
import dev.sluice.model.Images;
import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;

/** Has a model draw or change a picture, and charges that to the month's budgets. */
public record ImageEffect(Images.ImageRequest request)
        implements BuiltInEffect<Images.GeneratedImage>, Effect.ReadOnly<Images.GeneratedImage> {
    @Override
    public String name() {
        return "model";
    }

    @Override
    public JsonNode describe() {
        return Json.object().put("model", request.model().name()).put("size", request.size());
    }

    @Override
    public Images.GeneratedImage perform(ServerContext server) throws InterruptedException {
        var allowance = new ModelAllowance(server, request.model());
        allowance.require();
        Images.GeneratedImage image = server.service(Images.class).draw(request);
        allowance.charge(image.usage());
        return image;
    }
}
