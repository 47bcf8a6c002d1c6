package dev.curfew.bench;

import java.util.List;

/** A part of the benchmark that can run alone. It loads the data that it needs. */
interface Section {
    String name();

    List<String> rows();

    default boolean needsPeers() {
        return true;
    }

    void run(Rig rig, List<String> chosen, Report report);
}
