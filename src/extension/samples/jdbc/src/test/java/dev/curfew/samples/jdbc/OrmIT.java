package dev.curfew.samples.jdbc;

import dev.curfew.samples.DatabaseClientContract;

class OrmIT extends DatabaseClientContract {
    @Override
    protected String client() {
        return "orm";
    }
}
