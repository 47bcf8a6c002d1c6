package dev.curfew.samples.bank;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

@Path("/tenants/{tenant}")
public class BankResource {
    @Inject
    Transfers transfers;

    @Inject
    Payrolls payrolls;

    @Inject
    Reports reports;

    @POST
    @Path("transfers")
    public List<Balance> transfer(@RestPath Tenant tenant, Payment payment) {
        return transfers.make(tenant, payment);
    }

    @POST
    @Path("payrolls")
    public List<Balance> payroll(@RestPath Tenant tenant, Payment payment) {
        return payrolls.pay(tenant, payment);
    }

    @GET
    @Path("statement")
    public List<Balance> statement(@RestPath Tenant tenant) {
        return reports.statement(tenant);
    }

    @GET
    @Path("valuation")
    public Balance valuation(@RestPath Tenant tenant, @RestQuery int account) {
        return reports.valuation(tenant, account);
    }

    @GET
    @Path("rate")
    public Rate rate(@RestPath Tenant tenant) {
        return reports.rate(tenant);
    }
}
