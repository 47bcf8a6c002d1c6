package dev.curfew.bench;

import java.util.List;

/** A part of the benchmark that can run alone. It loads the data that it needs. */
interface Section {
    String name();

    List<String> rows();

    default boolean needsShop(List<String> chosen) {
        return true;
    }

    /** The shop's peers, in Go and in Quarkus. */
    default boolean needsPeers(List<String> chosen) {
        return needsShop(chosen);
    }

    void run(Rig rig, List<String> chosen, Report report);
}
