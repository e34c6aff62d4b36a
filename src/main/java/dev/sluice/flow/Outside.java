package dev.sluice.flow;

import dev.sluice.model.Models;
import dev.sluice.model.TextListener;
import dev.sluice.outbound.Network;
import dev.sluice.script.Scripts;

/** The gates that a call may use. {@code liveText} reaches those who are watching the run. */
public record Outside(Models models, Network network, Scripts scripts, TextListener liveText) {}
