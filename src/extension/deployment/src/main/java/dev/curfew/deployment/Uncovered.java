package dev.curfew.deployment;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The extensions that take requests or do work which no deadline reaches. */
final class Uncovered {
    private static final Map<String, String> BY_ARTIFACT = Map.ofEntries(
            Map.entry("smallrye-graphql", "GraphQL"),
            Map.entry("smallrye-graphql-client", "the GraphQL client"),
            Map.entry("undertow", "servlets"),
            Map.entry("websockets(-next|-client)?", "WebSockets"),
            Map.entry("messaging|kafka-client|kafka-streams|qpid-jms|artemis-jms", "messaging"),
            Map.entry("cxf", "SOAP"),
            Map.entry("mailer", "the mailer"),
            Map.entry("mongodb-client", "MongoDB"),
            Map.entry("redis-client", "Redis"),
            Map.entry("infinispan-client", "Infinispan"),
            Map.entry("elasticsearch-.*-client", "Elasticsearch"),
            Map.entry("reactive-(mysql|mssql|db2|oracle)-client", "reactive datasources other than PostgreSQL"));

    private Uncovered() {}

    static List<String> in(List<String> artifacts) {
        return BY_ARTIFACT.entrySet().stream()
                .filter(known -> artifacts.stream()
                        .anyMatch(Pattern.compile("quarkus-(" + known.getKey() + ")")
                                .asMatchPredicate()))
                .map(Map.Entry::getValue)
                .collect(Collectors.toList());
    }
}
