package dev.sluice.outbound;

import org.apache.hc.client5.http.psl.DomainType;
import org.apache.hc.client5.http.psl.PublicSuffixMatcherLoader;

/** The endings that a host's name can have, from the Public Suffix List that the HTTP client ships. */
public final class TopLevelDomains {
    private TopLevelDomains() {}

    /** @param ending in lower case. The two that are reserved for examples count too */
    public static boolean has(String ending) {
        return ending.matches("example|test")
                || PublicSuffixMatcherLoader.getDefault().getDomainRoot("a.b." + ending, DomainType.ICANN) != null;
    }
}
