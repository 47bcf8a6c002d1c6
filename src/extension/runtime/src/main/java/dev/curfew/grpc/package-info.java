/** Internal: deadlines for gRPC services and clients. */
package dev.curfew.grpc;
