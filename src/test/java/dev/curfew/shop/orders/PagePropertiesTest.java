package dev.curfew.shop.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.internal.text.Text;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PagePropertiesTest {
    @Property(seed = "1")
    void aCursorWorksOnlyWholeAndOnItsOwnList(@ForAll String position, @ForAll @IntRange(max = 1000) int place) {
        Assume.that(Text.isStorable(position));
        String cursor = Page.cursor("items", position);
        assertThat(Page.of("items", null, cursor).after()).isEqualTo(position);
        char[] damaged = cursor.toCharArray();
        int at = place % damaged.length;
        damaged[at] = (char) (damaged[at] ^ 1);
        assertThatThrownBy(() -> Page.of("items", null, new String(damaged))).isSameAs(Page.BAD_CURSOR);
        assertThatThrownBy(() -> Page.of("orders", null, cursor)).isSameAs(Page.BAD_CURSOR);
    }
}
