/** Internal: the interceptors that the build puts on scheduled methods, guarded methods and gRPC services. */
package dev.curfew.methods;
