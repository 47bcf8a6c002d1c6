package dev.curfew.samples.bank.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;

/** Judges one answer by itself. */
final class AnswerCheck {
    private static final String NO_TENANT = "\"$user\", public";

    private final Findings findings;

    AnswerCheck(Findings findings) {
        this.findings = findings;
    }

    void check(Result result, boolean duringRestart) {
        if (result.status() == 200) {
            checkContent(result);
        } else if (result.status() == Result.NO_ANSWER) {
            findings.add("A caller got no answer", result);
        } else if (!mayFail(result, duringRestart)) {
            findings.add(
                    "A wrong answer from %s: status %s".formatted(result.call().endpoint(), result.status()), result);
        }
    }

    private static boolean mayFail(Result result, boolean duringRestart) {
        boolean hasBudget = result.call().temper() == Call.Temper.SETS_A_BUDGET;
        return switch (result.status()) {
            case Result.HUNG_UP -> true;
            case 500 -> duringRestart;
            case 503 -> duringRestart || result.body().contains(hasBudget ? "\"overloaded\"" : "\"outlier\"");
            case 504 ->
                hasBudget
                        ? namesItsOwnBudget(result)
                        : duringRestart && result.took().compareTo(Bank.LIMIT) >= 0;
            default -> false;
        };
    }

    private static boolean namesItsOwnBudget(Result result) {
        return result.body().contains("\"deadline-exceeded\"")
                && Math.abs(result.json().path("budgetMs").asLong(-2) - result.patienceMs()) <= 1;
    }

    private void checkContent(Result result) {
        JsonNode json = result.json();
        Call call = result.call();
        if (!call.hasTenant()) {
            if (!json.path("searchPath").asText().equals(NO_TENANT)) {
                findings.add("A connection came with a tenant", result);
            }
            if (json.path("advisoryLocks").asLong(-1) != 0) {
                findings.add("A connection came with an advisory lock", result);
            }
        } else if (!Set.copyOf(json.findValuesAsText("tenant")).equals(Set.of(call.tenant()))) {
            findings.add("An answer is not from the caller's tenant", result);
        }
        if (call.endpoint() == Call.Endpoint.STATEMENT) {
            long money = json.findValues("cents").stream()
                    .mapToLong(JsonNode::asLong)
                    .sum();
            if (json.size() != Schema.ACCOUNTS || money != Schema.MONEY) {
                findings.add(
                        "A cursor did not show all the money",
                        "%s accounts, off by %s: %s".formatted(json.size(), money - Schema.MONEY, call));
            }
        }
    }
}
