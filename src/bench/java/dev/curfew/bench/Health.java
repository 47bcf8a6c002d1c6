package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

/** What must not happen to Curfew between the end of a warm-up and the end of its section. */
record Health(Rig rig, long backends, long errors) {
    static Health watch(Rig rig) {
        return new Health(rig, rig.backendsStarted(rig.curfew()), rig.internalErrors());
    }

    void report(Section section, Report report) {
        Health now = watch(rig);
        long newBackends = now.backends - backends;
        long newErrors = now.errors - errors;
        double peak = rig.curfew().peakResidentMib();
        report.target(
                "New backends, 500s and peak resident memory: " + section.name(),
                "none, none, under 512 MiB",
                peak,
                newBackends + ", " + newErrors + ", " + number(peak, 0, " MiB"),
                newBackends == 0 && newErrors == 0 && peak < 512);
    }
}
