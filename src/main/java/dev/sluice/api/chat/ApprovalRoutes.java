package dev.sluice.api.chat;

import dev.sluice.api.Bodies;
import dev.sluice.api.Paging;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.Door;
import dev.sluice.run.Approvals;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** They take what a chat takes, since whoever is chatting may be the one who is asked. */
@RestController
@RequestMapping("/api/v1/approvals")
class ApprovalRoutes {
    private final Door door;
    private final Approvals approvals;

    ApprovalRoutes(Door door, Approvals approvals) {
        this.door = door;
        this.approvals = approvals;
    }

    @Doc("The approvals that are waiting for you")
    @GetMapping
    Page<Approvals.Waiting> list(HttpServletRequest request) {
        Approvals.Approver approver = door.approver(Knocks.of(request));
        Paging paging = Paging.of(request);
        return approvals.list(approver, paging.after(), paging.limit());
    }

    @Doc(value = "Approves or denies. A second answer is 409", takes = Approvals.Answer.class)
    @PostMapping("/{approval}")
    Approvals.Answered answer(@PathVariable UUID approval, HttpServletRequest request) throws IOException {
        Approvals.Approver approver = door.approver(Knocks.of(request));
        JsonNode body = Bodies.json(request);
        // Left out, a switch is false, and this one can't be taken back.
        if (!body.hasNonNull("approve"))
            throw new Failure(
                    Failure.VALIDATION, List.of(new Problem("/approve", "approve is required: true or false.")));
        return approvals.answer(approver, approval, Shapes.read(Approvals.Answer.class, body));
    }
}
