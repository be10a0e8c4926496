#include "check.h"

#include "cluster/codec.h"
#include "cluster/standing.h"
#include "request/indexes.h"
#include "site/draft.h"
#include "site/profile.h"
#include "util/units.h"

static struct partition partition_named(const char *name)
{
    return (struct partition){name,
                              .nodes = 1,
                              .max_time = MINUTES_UNLIMITED,
                              .max_nodes = NO_LIMIT,
                              .max_cpus_per_node = NO_LIMIT,
                              .max_ram_per_node = NO_LIMIT,
                              .max_ram_per_cpu = NO_LIMIT};
}

static void add_node(struct snapshot *snapshot, const char *partition, const char *type)
{
    struct node_class class = {1, 1, 32, 262144, .features = text_split("ssd", ",")};

    strv_add(&class.partitions, partition);
    ARRAY_PUSH(&class.gres, {"gpu", type, 4, .memory = 49152, .most_memory = 49152});
    ARRAY_PUSH(&snapshot->classes, class);
    if (!snapshot_partition(snapshot, partition))
        ARRAY_PUSH(&snapshot->partitions, partition_named(partition));
}

/* The partition's QoS allows 4 cards, the job's 8 and the account 2. */
static struct snapshot example(void)
{
    struct snapshot snapshot = {"example", .enforces_limits = true, .default_account = "lab"};
    struct association association = {"lab", .qoses = text_split("normal", ",")};
    struct qos imposed = {.name = "imposed"};
    struct qos normal = {.name = "normal"};

    add_node(&snapshot, "gpu", "l40s");
    snapshot.partitions.items[0].qos = "imposed";
    ARRAY_PUSH(&imposed.limits, {LIMIT_PER_JOB, "gres/gpu", 4, "QoS imposed"});
    ARRAY_PUSH(&normal.limits, {LIMIT_PER_JOB, "gres/gpu", 8, "QoS normal"});
    ARRAY_PUSH(&association.limits, {LIMIT_PER_JOB, "gres/gpu", 2, "account lab"});
    ARRAY_PUSH(&association.limits, {LIMIT_PER_JOB, "cpu", 8, "account lab"});
    ARRAY_PUSH(&snapshot.qoses, imposed);
    ARRAY_PUSH(&snapshot.qoses, normal);
    ARRAY_PUSH(&snapshot.associations, association);
    return snapshot;
}

static struct strbuf encoded(struct snapshot snapshot)
{
    struct codec codec = {0};

    codec_snapshot(&codec, &snapshot);
    return *codec_seal(&codec);
}

static bool decodes(const struct strbuf *bytes, struct snapshot *snapshot)
{
    struct codec codec = codec_open(bytes);

    *snapshot = (struct snapshot){0};
    codec_snapshot(&codec, snapshot);
    return codec_finished(&codec);
}

static uint64_t most(const struct snapshot *snapshot, const char *resource)
{
    const struct standing standing =
        standing_find(snapshot, snapshot->partitions.items, NULL, NULL);

    return standing_most(&standing, resource);
}

static struct site drafted(const struct snapshot *snapshot)
{
    struct site site = profile_blank("example");
    struct diags faults = {0};

    assert_true(profile_add_draft(&site, draft_profile(snapshot), &faults));
    return site;
}

TEST(a_snapshot_survives_its_encoding)
{
    const struct snapshot original = example();
    const struct strbuf bytes = encoded(original);
    struct snapshot copy;

    assert_true(decodes(&bytes, &copy));
    assert_string_equal(draft_profile(&copy), draft_profile(&original));
    assert_int_equal(most(&copy, "gres/gpu"), 4);
}

TEST(no_damaged_encoding_is_accepted)
{
    struct strbuf bytes = encoded(example());
    struct snapshot copy;

    for (size_t at = 0; at < bytes.length; at++) {
        assert_false(decodes(&(struct strbuf){bytes.data, .length = at}, &copy));
        bytes.data[at] ^= 0x40;
        assert_false(decodes(&bytes, &copy));
        bytes.data[at] ^= 0x40;
    }
}

TEST(a_cut_encoding_with_a_right_checksum_is_refused_too)
{
    const struct strbuf bytes = encoded(example());
    struct snapshot copy;

    for (size_t length = 1; length < bytes.length - sizeof(uint64_t); length++) {
        struct codec codec = {0};

        strbuf_add_bytes(&codec.written, bytes.data, length);
        assert_false(decodes(codec_seal(&codec), &copy));
    }
}

TEST(the_strongest_holder_sets_each_limit)
{
    struct snapshot snapshot = example();

    assert_int_equal(most(&snapshot, "gres/gpu"), 4);
    assert_int_equal(most(&snapshot, "cpu"), 8);
    snapshot.qoses.items[1].beats_partition_qos = true;
    snapshot.qoses.items[1].limit_factor = 2000;
    assert_int_equal(most(&snapshot, "gres/gpu"), 8);
    assert_int_equal(most(&snapshot, "cpu"), 16);
    snapshot.enforces_limits = false;
    assert_int_equal(most(&snapshot, "gres/gpu"), NO_LIMIT);
}

TEST(a_fair_share_stays_within_the_limits)
{
    const struct snapshot snapshot = example();
    const struct site site = drafted(&snapshot);

    assert_int_equal(section_number(site_card(&site, "l40s"), KEY_CPUS_PER_GPU, 0), 8);
    assert_int_equal(section_number(site_section(&site, SECTION_QUEUE, "gpu"), KEY_CPUS_PER_GPU, 0),
                     2);
}

TEST(cards_that_are_billed_differently_get_queues_of_their_own)
{
    struct snapshot snapshot = {.cluster = "example"};

    add_node(&snapshot, "gpu", "cheap");
    add_node(&snapshot, "gpu", "dear");
    snapshot.partitions.items[0].billing = "CPU=1.0,Mem=0.25G,GRES/gpu=2,GRES/gpu:dear=0.5";
    const struct site site = drafted(&snapshot);
    assert_int_equal(section_number(site_section(&site, SECTION_QUEUE, "gpu-cheap"), KEY_CHARGE, 0),
                     2000);
    assert_int_equal(section_number(site_section(&site, SECTION_QUEUE, "gpu-dear"), KEY_CHARGE, 0),
                     2500);
}

TEST(the_clusters_text_never_becomes_a_key)
{
    struct snapshot snapshot = {.cluster = "x\nextends = euler"};

    add_node(&snapshot, "GPU", "none");
    add_node(&snapshot, "gpu", "a\nset = account=other");
    add_node(&snapshot, "gpu", "None");
    add_node(&snapshot, "a\nset = account=other", "l40s");
    add_node(&snapshot, "{account}", "l40s");
    const struct site site = drafted(&snapshot);
    const struct strv queues = site_names(&site, SECTION_QUEUE);
    assert_string_equal(strv_join(&queues, " "), "gpu gpu-2");
    ARRAY_EACH(section, &site.sections) {
        assert_null(section_option(section, KEY_SET, OPT_ACCOUNT));
        assert_null(section_entry(section, KEY_EXTENDS));
    }
}

TEST(a_site_that_hides_its_nodes_has_a_card_of_unknown_size)
{
    const struct snapshot snapshot = {"example", .is_partial = true,
                                      .gres_names = text_split("gpu", ",")};
    const struct site site = drafted(&snapshot);

    assert_false(profile_needs_draft(&site));
    assert_non_null(site_card(&site, "gpu"));
    assert_null(section_entry(site_card(&site, "gpu"), KEY_MEMORY));
}

TEST(array_indexes_are_counted)
{
    struct indexes indexes;

    assert_true(indexes_measure("[1,4-20:4,7]%2", &indexes));
    assert_int_equal(indexes.count, 7);
    assert_int_equal(indexes.highest, 20);
    assert_false(indexes_measure("5-1", &indexes));
    assert_false(indexes_measure("1-5:0", &indexes));
    assert_false(indexes_measure("", &indexes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_survives_its_encoding),
        cmocka_unit_test(no_damaged_encoding_is_accepted),
        cmocka_unit_test(a_cut_encoding_with_a_right_checksum_is_refused_too),
        cmocka_unit_test(the_strongest_holder_sets_each_limit),
        cmocka_unit_test(a_fair_share_stays_within_the_limits),
        cmocka_unit_test(cards_that_are_billed_differently_get_queues_of_their_own),
        cmocka_unit_test(the_clusters_text_never_becomes_a_key),
        cmocka_unit_test(a_site_that_hides_its_nodes_has_a_card_of_unknown_size),
        cmocka_unit_test(array_indexes_are_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
