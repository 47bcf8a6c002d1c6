package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

@Path("price")
public class PriceResource {
    @Inject
    Prices prices;

    @Inject
    Transactions transactions;

    @GET
    public String price(@RestQuery Run run, @RestQuery String key, @RestQuery boolean transaction) throws Exception {
        var price = new StringBuilder();
        run.follow(() -> transactions.requiredIf(transaction, () -> {
            if (transaction) {
                Db.usual().write(run, "before");
            }
            price.append(prices.of(key));
        }));
        return price.toString();
    }
}
