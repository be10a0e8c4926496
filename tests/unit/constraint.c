#include "check.h"

#include "plan/constraint.h"

static struct constraint parsed(const char *text)
{
    struct constraint constraint;
    struct diag error;

    assert_true(constraint_parse(text, NOWHERE, &constraint, &error));
    return constraint;
}

static const char *joined(const char *left, const char *right)
{
    const struct constraint first = parsed(left);
    const struct constraint second = parsed(right);
    struct constraint both;
    struct diag error;

    return constraint_and(&first, &second, &both, &error) ? constraint_text(&both) : "refused";
}

static bool matches(const char *text, const char *features)
{
    const struct constraint constraint = parsed(text);
    const struct strv list = text_split(features, " ");

    return constraint_matches(&constraint, &list);
}

TEST(operators_go_left_to_right)
{
    assert_true(matches("safe&v100|l40s", "l40s"));
    assert_false(matches("safe&(v100|l40s)", "l40s"));
    assert_false(matches("v100|l40s&safe", "v100"));
    assert_true(matches("safe,[v100|l40s]", "safe v100"));
    assert_false(matches("safe&[v100|l40s]", "safe"));
}

TEST(joins_are_short_and_plain)
{
    assert_string_equal(joined("", "a|b"), "a|b");
    assert_string_equal(joined("safe", "a|b"), "safe&(a|b)");
    assert_string_equal(joined("a|b", "a"), "a");
    assert_string_equal(joined("x&y|z", "a"), "(x|z)&(y|z)&a");
    assert_string_equal(joined("x|y", "[a|b]"), "(x|y)&[a|b]");
    assert_string_equal(joined("[x|y]", "[a|b]"), "refused");
    assert_string_equal(joined("x*2", "a"), "refused");
}

TEST(a_side_with_too_many_clauses_stays_as_written)
{
    const char *wide = "(a&b)|(c&d)|(e&f)|(g&h)|(i&j)|(k&l)|(m&n)|(o&p)|(q&r)|(s&t)|(u&v)";

    assert_string_equal(joined("x|y", wide), text_format("%s&(x|y)", wide));
    assert_string_equal(joined(wide, wide), "refused");
}

TEST(striking_out_keeps_the_rest)
{
    static const char *const cases[][2] = {
        {"safe&(a|b)", "safe"}, {"a|b", ""}, {"safe&a|b", "safe"}, {"(a&x)|(b&y)", "x|y"}};
    const struct strv cards = text_split("a b", " ");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct constraint whole = parsed(cases[i][0]);
        const struct constraint rest = constraint_without(&whole, &cards);

        assert_string_equal(constraint_text(&rest), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_go_left_to_right),
        cmocka_unit_test(joins_are_short_and_plain),
        cmocka_unit_test(a_side_with_too_many_clauses_stays_as_written),
        cmocka_unit_test(striking_out_keeps_the_rest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
