package dev.sluice.server;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;

/** Sees every failure on the pool's connections, and so learns when the disk is full. */
record DiskFaults(DatabaseDisk disk) implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
        disk.note(failure);
        return SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
}
