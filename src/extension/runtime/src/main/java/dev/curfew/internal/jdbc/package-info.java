/** Deadlines for JDBC, and so for Hibernate ORM, on every PostgreSQL datasource of Agroal's. */
package dev.curfew.internal.jdbc;
