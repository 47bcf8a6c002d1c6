package dev.curfew.deployment;

import dev.curfew.internal.scope.DevUiService;
import io.quarkus.arc.processor.DotNames;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;

/** The page in the Dev UI. */
class DevUiProcessor {
    @BuildStep(onlyIf = IsLocalDevelopment.class)
    CardPageBuildItem page() {
        var card = new CardPageBuildItem();
        card.addPage(Page.webComponentPageBuilder()
                .title("Operations")
                .icon("font-awesome-solid:stopwatch")
                .componentLink("qwc-curfew-operations.js"));
        return card;
    }

    @BuildStep(onlyIf = IsLocalDevelopment.class)
    JsonRPCProvidersBuildItem service() {
        return new JsonRPCProvidersBuildItem(DevUiService.class, DotNames.SINGLETON);
    }
}
