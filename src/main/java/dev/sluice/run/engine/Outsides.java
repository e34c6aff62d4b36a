package dev.sluice.run.engine;

import dev.sluice.flow.Outside;
import dev.sluice.model.Turn;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Request;
import dev.sluice.run.journal.Exchange;
import dev.sluice.script.Values;
import java.io.IOException;

/** The gates that a call is handed, each of which goes through its errand. */
final class Outsides {
    private Outsides() {}

    static Outside of(Course run, Place place, Errand errand) {
        return new Outside(
                (asked, listener) -> {
                    Turn turn = run.swapped(place, asked);
                    return errand.send(Exchange.Gate.MODEL, Requests.of(turn)).reply(turn, listener);
                },
                new Outside.WebGate() {
                    @Override
                    public <T> T send(Request request, Network.Reading<T> reading)
                            throws IOException, InterruptedException {
                        return errand.send(Exchange.Gate.HTTP, Requests.of(request))
                                .send(request, reading);
                    }
                },
                (to, subject, body, attachments) -> errand.send(
                                Exchange.Gate.EMAIL, Requests.mail(to, subject, body, attachments))
                        .mail(to, subject, body, attachments),
                run.scripts(errand),
                new AskedData(errand),
                names -> run.recorder().locked(() -> {
                    Values copy = new StepScope(run, place, "", errand).snapshot(names);
                    errand.pause();
                    return copy;
                }),
                run.recorder().liveText(place));
    }
}
