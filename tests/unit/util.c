#include "check.h"

#include "util/hosts.h"
#include "util/nearest.h"
#include "util/quote.h"
#include "util/units.h"

TEST(sizes_round_up_to_mebibytes)
{
    static const struct {
        const char *text;
        uint64_t mib;
    } good[] = {{"30", 30720}, {"1.5g", 1536}, {"2 GiB", 2048}, {"1k", 1}, {"1TB", 1048576}};
    static const char *const bad[] = {"", "G", "-1G", "1,5G", "1.G", "3X", "3GBs", "99999999999G"};
    uint64_t mib = 0;

    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(units_parse_size(good[i].text, UNIT_GIB, &mib));
        assert_int_equal(mib, good[i].mib);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_size(bad[i], UNIT_GIB, &mib));
    assert_false(units_parse_size("30", UNIT_NONE, &mib));
}

TEST(every_way_of_writing_a_time_reads_back)
{
    for (uint64_t minutes = 1; minutes < 4000; minutes++) {
        uint64_t read = 0;

        assert_true(units_parse_duration(units_duration(minutes), &read));
        assert_int_equal(read, minutes);
        assert_true(units_parse_duration(text_format("%sh", units_hours(minutes)), &read));
        assert_int_equal(read, minutes);
        assert_true(units_parse_slurm_time(units_slurm_time(minutes), &read));
        assert_int_equal(read, minutes * 60);
    }
}

TEST(a_terminal_gets_no_control_character)
{
    assert_string_equal(quote_terminal("a\033[0m\n"), "a\\x1b[0m\\x0a");
    assert_string_equal(quote_terminal("\xE0\x80\x9B\xED\xA0\x80"),
                        "\\xe0\\x80\\x9b\\xed\\xa0\\x80");
    assert_string_equal(quote_terminal("caf\xC3\xA9 \xC2\x9B \xE9"),
                        "caf\xC3\xA9 \\xc2\\x9b \\xe9");
}

TEST(only_a_close_name_is_suggested)
{
    const struct strv names = text_split("train test rtx_4090", " ");

    assert_string_equal(nearest_name("TRIAN", &names), "train");
    assert_string_equal(nearest_name("4090", &names), "rtx_4090");
    assert_null(nearest_name("inference", &names));
}

TEST(lists_of_hosts_expand_and_compress)
{
    const struct strv names = hosts_expand("login,r[1-2]n[09-10],login gpu[8-11,3]");
    const struct strv again = hosts_expand(hosts_compress(&names));
    const struct strv run = text_split("n08 n09 n10 m7", " ");
    static const char *const none[] = {"n[1-", "n[2-1]", "n[]", "./hosts", "n[0-999999999]"};

    assert_string_equal(strv_join(&names, " "),
                        "gpu10 gpu11 gpu3 gpu8 gpu9 login r1n09 r1n10 r2n09 r2n10");
    assert_int_equal(hosts_shared(&names, &again), names.count);
    assert_string_equal(hosts_compress(&run), "n[08-10],m7");
    for (size_t i = 0; i < COUNT_OF(none); i++)
        assert_int_equal(hosts_expand(none[i]).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_round_up_to_mebibytes),
        cmocka_unit_test(every_way_of_writing_a_time_reads_back),
        cmocka_unit_test(a_terminal_gets_no_control_character),
        cmocka_unit_test(lists_of_hosts_expand_and_compress),
        cmocka_unit_test(only_a_close_name_is_suggested),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
