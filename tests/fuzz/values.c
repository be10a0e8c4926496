/* Sizes, times, lists of hosts and quoting: what is written must read back. */
#include "fuzz.h"

#include <string.h>

#include "request/directive.h"
#include "util/hosts.h"
#include "util/quote.h"
#include "util/units.h"

static void fuzz_one(const char *text, size_t size)
{
    const struct strv hosts = hosts_expand(text);
    const char *word = text_format("--comment=%s", text);
    struct words words = {0};
    struct diag error;
    uint64_t number = 0;
    uint64_t again = 0;

    (void)size;
    if (units_parse_size(text, UNIT_MIB, &number) && number <= INT32_MAX)
        REQUIRE(units_parse_size(units_size(number), UNIT_NONE, &again) && again == number);
    if (units_parse_duration(text, &number) && number < INT32_MAX / 60)
        REQUIRE(units_parse_slurm_time(units_slurm_time(number), &again) && again == number * 60);
    units_parse_slurm_time(text, &number);
    hosts_compress(&hosts);
    REQUIRE(!strpbrk(quote_terminal(text), "\033\n\r\177"));
    if (quote_directive(word))
        REQUIRE(directive_split(quote_directive(word), NOWHERE, &words, &error) &&
                words.count == 1 && text_equal(words.items[0].text, word));
}
