package dev.curfew.samples.grpc.api;

import dev.curfew.deadline.Deadline;
import dev.curfew.samples.grpc.NamedBase;
import io.quarkus.grpc.GrpcService;

/** Gives a name and a limit to a method that it inherits. */
@GrpcService
@Deadline(name = "Patient", limit = "300s")
public class NamedService extends NamedBase {}
