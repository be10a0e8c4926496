#include "check.h"

#include <stdlib.h>

#include "report/fold.h"
#include "util/typed.h"

TEST(splits_as_a_shell_would)
{
    static const struct {
        const char *line;
        const char *words; /* joined by | */
        bool needs_shell;
    } cases[] = {
        {"  a  'b c'\td\\ e ", "a|b c|d e", false},
        {"a '' \"\\\"\\n\" '\\'", "a||\"\\n|\\", false},
        {"~/x a~/y '~/z'", "/home/x|a~/y|~/z", false},
        {"a '$b*' \\$c \"*\" d#e --f=g", "a|$b*|$c|*|d#e|--f=g", false},
        {"a \"$b\"", "a|$b", true},
        {"a {lr} {}", "a|{lr}|{}", false},
        {"a {1,2}", "a|{1,2}", true},
        {"A=1 b", "A=1|b", true},
        {"a *.py", "a|*.py", true},
        {"a >b", "a|>b", true},
        {"a #b", "a|#b", true},
        {"a ~b", "a|~b", true},
    };

    setenv("HOME", "/home", true);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct typed_line typed = typed_split(cases[i].line);

        assert_string_equal(strv_join(&typed.words, "|"), cases[i].words);
        assert_int_equal(typed.needs_shell, cases[i].needs_shell);
        assert_false(typed.is_open);
    }
}

TEST(knows_an_unfinished_line)
{
    assert_true(typed_split("a 'b ").is_open);
    assert_true(typed_split("a 'b ").ends_in_word);
    assert_true(typed_split("a \"b\\").is_open);
    assert_true(typed_split("a\\").is_open);
    assert_true(typed_split("a\\ ").ends_in_word);
    assert_false(typed_split("a ").ends_in_word);
    assert_int_equal(typed_split("").words.count, 0);
}

TEST(folds_under_the_last_column)
{
    assert_string_equal(fold_text("  name  one two three four five six seven\nshort", 30),
                        "  name  one two three four\n        five six seven\nshort\n");
    assert_string_equal(fold_text("\033[1mab cd\033[0m ef", 5), "\033[1mab cd\033[0m\nef\n");
    assert_string_equal(fold_text("unbreakable x", 5), "unbreakable\nx\n");
}

TEST(a_message_is_folded_and_its_command_is_not)
{
    assert_string_equal(fold_message("gsub: error: ", "one two three four", 21),
                        "gsub: error: one two\n    three four\n");
    assert_string_equal(fold_message("  hint: ", "to run it: gsub again 4 'a  b' --hours 2", 24),
                        "  hint: to run it:\n    gsub again 4 'a  b' --hours 2\n");
    assert_string_equal(fold_message("  ", "scancel 1 2 3", 5), "  scancel 1 2 3\n");
    assert_string_equal(fold_message("", " a  b: c ", FOLD_NEVER), " a  b: c \n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_a_shell_would),
        cmocka_unit_test(knows_an_unfinished_line),
        cmocka_unit_test(folds_under_the_last_column),
        cmocka_unit_test(a_message_is_folded_and_its_command_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
