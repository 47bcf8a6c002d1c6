/** Deadlines for gRPC services and clients. */
package dev.curfew.internal.grpc;
