package dev.sluice.api.chat;

import dev.sluice.api.JsonBodies;
import dev.sluice.api.Paging;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Listing and answering approvals. These routes accept a chat's credentials, since the person in a chat may be the one who is asked. */
@RestController
@RequestMapping("/api/v1/approvals")
record ApprovalRoutes(ChatAccess access, Approvals approvals) {
    private static final int MAX_AT_ONCE = 200;

    record Answers(
            @Help("By each approval's id, what its own route takes.")
            Map<String, JsonNode> answers) {}

    record Refusal(String code, String message) {}

    record Outcomes(Map<String, Approvals.Answered> answered, Map<String, Refusal> refused) {}

    @Doc("The approvals that are waiting for you")
    @GetMapping
    Page<Approvals.Waiting> list(ChatCredentials credentials, Paging paging) {
        Approver approver = access.approver(credentials);
        return approvals.list(approver, paging.after(), paging.limit());
    }

    @Doc(value = "Approves, with any changed values, or denies. A second answer is 409", takes = Approvals.Answer.class)
    @PostMapping("/{approval}")
    Approvals.Answered answer(@PathVariable UUID approval, ChatCredentials credentials, HttpServletRequest request)
            throws IOException {
        Approver approver = access.approver(credentials);
        return approvals.answer(approver, approval, read(JsonBodies.json(request)));
    }

    @Doc(value = "Gives many answers at once. Each is taken or refused by itself", takes = Answers.class)
    @PostMapping
    Outcomes answerMany(ChatCredentials credentials, HttpServletRequest request) throws IOException {
        Approver approver = access.approver(credentials);
        Map<String, JsonNode> answers =
                Shapes.read(Answers.class, JsonBodies.json(request)).answers();
        if (answers.isEmpty() || answers.size() > MAX_AT_ONCE)
            throw Failure.validationAt(
                    "/answers", "Give 1 to %d answers, each under its approval's id.".formatted(MAX_AT_ONCE));
        var outcomes = new Outcomes(new LinkedHashMap<>(), new LinkedHashMap<>());
        answers.forEach((id, answer) -> {
            try {
                UUID approval = ValueType.id(id).orElseThrow(() -> Failure.notFound("approval for you", id));
                outcomes.answered().put(id, approvals.answer(approver, approval, read(answer)));
            } catch (Failure refused) {
                outcomes.refused().put(id, new Refusal(refused.code(), refused.getMessage()));
            }
        });
        return outcomes;
    }

    private static Approvals.Answer read(JsonNode body) {
        // A missing boolean would be read as false, and a denial can't be taken back.
        if (!body.hasNonNull("approve")) throw Failure.validationAt("/approve", "approve is required: true or false.");
        return Shapes.read(Approvals.Answer.class, body);
    }
}
