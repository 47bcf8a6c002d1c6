package dev.curfew.samples.stops;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

@ApplicationScoped
public class Transactions {
    @Transactional(rollbackOn = Exception.class)
    public void required(Run.Work work) throws Exception {
        work.run();
    }

    @Transactional(value = Transactional.TxType.REQUIRES_NEW, rollbackOn = Exception.class)
    public void requiresNew(Run.Work work) throws Exception {
        work.run();
    }

    public void requiredIf(boolean wanted, Run.Work work) throws Exception {
        if (wanted) {
            required(work);
        } else {
            work.run();
        }
    }
}
