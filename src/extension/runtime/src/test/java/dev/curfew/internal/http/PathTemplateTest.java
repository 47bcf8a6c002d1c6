package dev.curfew.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathTemplateTest {
    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
                    / / true
                    / /items false
                    //items/ /items true
                    /items /items/ true
                    /items /items;colour=red true
                    /items /item false
                    /items /itemsx false
                    /items /other false
                    /items / false
                    /items /items/7 false
                    /items/{id} /items/7 true
                    /items/{id} /items;v=2/7/ true
                    /items/{id} /items false
                    /items/{id} /items/7/parts false
                    /items/{id}.json /items/7.json true
                    /items/{id}/parts /items/7/parts true
                    /items/{id}/parts /items/7/other false
                    /größe /gr%C3%B6%C3%9Fe true
                    /files/{path:.*} /files true
                    /files/{path:.*} /files/a/b/c true
                    /files/{path:.*} /other/a false
                    /files/{path:[a-z/]{1,9}}/raw /files/a/b/raw true
                    /files/{path:[a-z/]{1,9}}/raw /files/a/raw/b false
                    {any:.*}/parts/{id} /items/7/parts/3 true
                    {any:.*}/parts/{id} /parts/parts/parts true
                    {any:.*}/parts/{id} /items/7 false
                    {any:.*}/ /items/7 true
                    """)
    void matchesThePathsThatMayLeadToItsMethod(String template, String path, boolean matches) {
        assertThat(new PathTemplate(template).matches(path)).isEqualTo(matches);
    }
}
