package dev.curfew.samples.reactive;

import dev.curfew.samples.DatabaseClientContract;

class PanacheIT extends DatabaseClientContract {
    @Override
    protected String client() {
        return "panache";
    }
}
