package dev.curfew.samples.chain.orders;

import io.quarkus.hibernate.orm.rest.data.panache.PanacheEntityResource;

/** Quarkus generates its endpoints. */
public interface ArchiveResource extends PanacheEntityResource<Purchase, String> {}
