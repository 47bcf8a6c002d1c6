/** Internal: the gate that gives each request its scope, and the hooks into Quarkus REST. */
package dev.curfew.inbound;
