package dev.curfew.samples.grpc;

import io.quarkus.grpc.GrpcService;

/** Inherits the generated interface, and its method, from a base class. */
@GrpcService
public class DerivedService extends DerivedBase {}
