#include "check.h"

#include <stdlib.h>
#include <string.h>

#include "request/directive.h"
#include "request/enclosing.h"
#include "request/layers.h"
#include "util/env.h"
#include "util/units.h"

/* The options in force, or the error with its origin. `variables` and `command` hold words. */
static const char *resolve(const char *variables, const char *command, const char *header)
{
    const struct strv entries = text_split(variables, " ");
    const struct strv words = text_split(command, " ");
    const struct script script = {SCRIPT_FILE, "job.sh",
                                  .text = text_format("#!/bin/sh\n%s", header)};
    struct request request;
    struct layered layered;
    struct strv result = {0};
    struct diag error;

    clearenv();
    ARRAY_EACH(entry, &entries)
        setenv(env_name(*entry), strchr(*entry, '=') + 1, 1);
    if (!request_from_command(&words, DIALECT_SBATCH, &request, &error) ||
        !request_use_script(&request, &script, &error) ||
        !layers_resolve(&request, &layered, &error))
        return text_format("%s: %s", error.origin.source ? origin_text(error.origin) : "command",
                           error.text);
    ARRAY_EACH(setting, &layered.options)
        strv_add(&result, setting_word(setting));
    return strv_join(&result, " ");
}

struct example {
    const char *variables;
    const char *command;
    const char *header;
    const char *expected;
};

static void check(const struct example *examples, size_t count)
{
    for (const struct example *each = examples; each < examples + count; each++)
        assert_string_equal(resolve(each->variables, each->command, each->header), each->expected);
}

TEST(options_are_read_as_getopt_reads_them)
{
    static const struct example examples[] = {
        {"", "-HOn2 --part=a -J x job.sh -t 5", "",
         "--hold --overcommit --ntasks=2 --partition=a --job-name=x"},
        {"", "--tasks=4 --nice 5", "", "--ntasks-per-node=4 --nice"},
        {"", "--tim=5", "", "command: the option --tim is ambiguous"},
        {"", "--hold=yes", "", "command: --hold takes no value"},
        {"", "-t", "", "command: --time needs a value"},
        {"", "-n0", "", "command: --ntasks needs a whole number above zero, not '0'"},
        {"", "-t 4h --mem=1.5G", "", "--time=04:00:00 --mem=1536M"},
    };

    check(examples, COUNT_OF(examples));
}

TEST(directives_are_read_by_sbatchs_rules)
{
    static const struct example examples[] = {
        {"", "", "#SBATCH-J 'a b' # -t 5\n\n # note\n#SBATCH -p\n#SBATCH x\ntrue\n#SBATCH -H",
         "--job-name=a b --partition=x"},
        {"", "", " #SBATCH -H\n##SBATCH -H\n#sbatch -H\n#GSUBMIT\n", ""},
        {"", "", "#SBATCH -J a#b\n#SBATCH --comment='\\'' \"\" -H", "--job-name=a --comment='"},
        {"", "", "#SBATCH --quiet --wrap=x --help", ""},
        {"", "", "\n#SBATCH -J my run", "job.sh:3: 'run' is not an option"},
        {"", "", "#SBATCH -J 'open", "job.sh:2: the quote ' is never closed"},
        {"", "", "#SBATCH -n1\n#SBATCH hetjob\n#GSUB -t 5",
         "job.sh:4: a heterogeneous job can have no #GSUB line"},
    };

    check(examples, COUNT_OF(examples));
    assert_true(directives_are_foreign("#!/bin/sh\ntrue\n#PBS -l walltime=1"));
    assert_false(directives_are_foreign("#!/bin/sh\n #BSUB -n 2\n"));
}

TEST(variables_stand_between_directives_and_the_command_line)
{
    static const struct example examples[] = {
        {"SBATCH_TIMELIMIT=30", "", "#SBATCH -t 7", "--time=30"},
        {"SBATCH_TIMELIMIT=30", "-t 9", "#SBATCH -t 7", "--time=9"},
        {"SBATCH_MEM_PER_CPU=1", "", "#SBATCH --mem=2", "--mem=2"},
        {"SBATCH_OVERCOMMIT=0 SBATCH_WAIT=yes", "", "#SBATCH -O", "--wait"},
        {"SBATCH_EXCLUSIVE=", "", "", "--exclusive"},
        {"SLURM_HINT=a SBATCH_HINT=b SLURM_CLUSTERS=c SBATCH_CLUSTERS=d", "", "",
         "--hint=b --clusters=c"},
        {"SBATCH_MEM_PER_NODE=lots", "", "",
         "SBATCH_MEM_PER_NODE: --mem needs a size such as 16G or 500M, not 'lots'"},
    };

    check(examples, COUNT_OF(examples));
}

TEST(the_higher_layer_wins_only_where_sbatch_would_fail)
{
    static const struct example examples[] = {
        {"", "--mem-per-cpu=1", "#SBATCH --mem=8", "--mem-per-cpu=1"},
        {"", "--gpus=1", "#SBATCH --gres=gpu:2", "--gpus=1"},
        {"", "--gpus=1", "#SBATCH --gres=shard:2,nvme:9", "--gpus=1 --gres=nvme:9"},
        {"", "--gpus=4", "#SBATCH --gres=gpu:2", "--gres=gpu:2 --gpus=4"},
        {"", "--gpus=4 -N1", "#SBATCH --gres=gpu:2", "--gpus=4 --nodes=1"},
        {"", "--gpus=4 --whole-gpu", "#SBATCH --gres=gpu:2", "--gpus=4 --whole-gpu"},
        {"", "--mem=1 --mem-per-cpu=1", "",
         "command: --mem=1 and --mem-per-cpu=1 cannot be used together"},
    };

    check(examples, COUNT_OF(examples));
}

TEST(slurms_times)
{
    static const struct {
        const char *text;
        uint64_t seconds;
    } good[] = {{"4", 240},     {"4:01", 241},     {"1:02:03", 3723},
                {"2-", 172800}, {"1-2:03", 93780}, {"0-0:0:1", 1}};
    static const char *const bad[] = {"",        "5:",    "1-2:", "-00:30:00",
                                      "1:2:3:4", "1:2-3", " 5",   "1.5"};
    uint64_t seconds = 0;

    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(units_parse_slurm_time(good[i].text, &seconds));
        assert_int_equal(seconds, good[i].seconds);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_slurm_time(bad[i], &seconds));
}

TEST(an_enclosing_job_owns_only_what_slurm_set)
{
    static const char *const owned[] = {"SLURM_JOB_ID", "SLURM_MEM_PER_CPU", "SLURM_EXPORT_ENV",
                                        "SLURM_NTASKS_HET_GROUP_1", "CUDA_VISIBLE_DEVICES"};
    static const char *const kept[] = {"SLURM_CONF", "SLURM_ACCOUNT", "SLURM_CLUSTERS",
                                       "SLURM_CPU_BIND", "SBATCH_QOS"};

    clearenv();
    setenv("SLURM_NTASKS", "7", 1);
    assert_false(enclosing_job_owns("SLURM_NTASKS"));
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        setenv(owned[i], "1", 1);
        setenv(kept[i], "1", 1);
        assert_true(enclosing_job_owns(owned[i]));
        assert_false(enclosing_job_owns(kept[i]));
    }
    assert_int_equal(enclosing_job_removed().count, COUNT_OF(kept));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_read_as_getopt_reads_them),
        cmocka_unit_test(directives_are_read_by_sbatchs_rules),
        cmocka_unit_test(variables_stand_between_directives_and_the_command_line),
        cmocka_unit_test(the_higher_layer_wins_only_where_sbatch_would_fail),
        cmocka_unit_test(slurms_times),
        cmocka_unit_test(an_enclosing_job_owns_only_what_slurm_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
