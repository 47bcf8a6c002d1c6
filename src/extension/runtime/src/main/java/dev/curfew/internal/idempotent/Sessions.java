package dev.curfew.internal.idempotent;

/** Sends what the current transaction has only noted. With plain JDBC there is nothing. */
class Sessions {
    void flush() {}
}
