package dev.sluice.access;

import org.jooq.DSLContext;

/** Hears that a user is deactivated, inside the transaction that does it. */
public interface DeactivationListener {
    void deactivated(DSLContext transaction, User user);
}
