#include "check.h"

#include "jobs/chain.h"
#include "jobs/find.h"
#include "jobs/waste.h"

TEST(a_session_is_long_after_two_hours_with_a_card)
{
    struct job_status job = {.id = 7,
                             .task = NO_TASK,
                             .phase = PHASE_RUNNING,
                             .minutes = 240,
                             .gpus = 2,
                             .seconds = 7199};
    struct wastes found = {0};

    waste_in_session(&job, &found);
    assert_int_equal(found.count, 0);
    job.seconds++;
    waste_in_session(&job, &found);
    assert_string_equal(found.items[0].text, "is interactive, and has held 2 GPUs for 2 h");
    job.gpus = 0;
    waste_in_session(&job, &found);
    assert_int_equal(found.count, 1);
}

TEST(only_the_failed_part_of_a_dependency_is_replaced)
{
    static const char *const cases[][2] = {
        {"afterok:5(failed)", "afterok:9"},
        {"afterany:4_*(unfulfilled),afterok:5_*(failed),singleton(unfulfilled)",
         "afterany:4,afterok:9,singleton"},
        {"afterok:5(failed)?afterok:6(failed)", "afterok:9\\?afterok:6"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(chain_mended(&(struct job_status){.dependency = cases[i][0]}, "9"),
                            cases[i][1]);
    assert_int_equal(chain_failed_id("afternotok:5(failed)"), 0);
}

TEST(the_latest_job_may_have_the_lower_id)
{
    struct job_statuses mine = {0};

    ARRAY_PUSH(&mine, {.id = 3, .is_batch = true, .submitted_at = 9000});
    assert_int_equal(job_latest(&mine, 60000000, 1000), 3);
    assert_int_equal(job_latest(&mine, 4, 9000), 4);
    assert_int_equal(job_latest(&mine, 2, 90000), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_is_long_after_two_hours_with_a_card),
        cmocka_unit_test(only_the_failed_part_of_a_dependency_is_replaced),
        cmocka_unit_test(the_latest_job_may_have_the_lower_id),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
