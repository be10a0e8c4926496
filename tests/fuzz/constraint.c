/* Two expressions, a line each: their join must hold on exactly the nodes where both do. */
#include "fuzz.h"

#include "plan/constraint.h"

static void fuzz_one(const char *text, size_t size)
{
    const char *first = text_next_line(&text);
    struct constraint left;
    struct constraint right;
    struct constraint both;
    struct diag error;

    (void)size;
    if (!constraint_parse(first, NOWHERE, &left, &error) ||
        !constraint_parse(text, NOWHERE, &right, &error) ||
        !constraint_and(&left, &right, &both, &error))
        return;
    REQUIRE(constraint_parse(constraint_text(&both), NOWHERE, &both, &error));

    const struct strv names = constraint_features(&both);
    for (unsigned node = 0; node < 64; node++) {
        struct strv features = {0};

        for (size_t i = 0; i < names.count; i++) {
            if (node & (1U << i % 6))
                strv_add(&features, names.items[i]);
        }
        REQUIRE(constraint_matches(&both, &features) ==
                (constraint_matches(&left, &features) && constraint_matches(&right, &features)));
    }
}
