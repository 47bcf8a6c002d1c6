package dev.curfew.samples.stops.reactive;

/** How a service reaches its database. */
enum Route {
    DIRECT,
    TRANSACTION_POOLER,
    STATEMENT_POOLER,
    SYNCHRONOUS_STANDBY
}
