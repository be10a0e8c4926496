#include "check.h"

#include "cluster/catalogue.h"
#include "request/gres.h"
#include "util/file.h"
#include "util/units.h"

static struct catalogue catalogue;

static int load(void **state)
{
    struct diag error;

    (void)state;
    return !catalogue_load(path_join(path_folder(__FILE__), "../../etc/gpus.ini"), &catalogue,
                           &error);
}

/* The first card of a node, as "MODEL LEAST[..MOST][ slice][ by FEATURE]". */
static const char *identified(const char *gres, const char *features)
{
    const struct gres_items items = gres_parse(gres);
    struct node_class class = {.features = text_split(features, ",")};

    ARRAY_EACH(item, &items)
        ARRAY_PUSH(&class.gres, {item->name, item->type, .count = item->count});
    catalogue_identify(&catalogue, &class);
    const struct live_gres *card = class.gres.items;
    const char *feature = card->size_feature ? card->size_feature : card->feature;
    return text_format(
        "%s %s%s%s%s%s%s", card->model ? card->model : "?",
        card->memory ? units_size(card->memory) : "?", card->most_memory > card->memory ? ".." : "",
        card->most_memory > card->memory ? units_size(card->most_memory) : "",
        card->is_slice ? " slice" : "", feature ? " by " : "", feature ? feature : "");
}

TEST(types_as_sites_write_them)
{
    static const char *const cases[][2] = {
        {"tesla_t4", "t4 16G"},
        {"nvidia_l40s", "l40s 48G"},
        {"l40", "l40 48G"},
        {"l4", "l4 24G"},
        {"A40", "a40 48G"},
        {"a10", "a10 24G"},
        {"a100", "a100 40G..80G"},
        {"a100_80", "a100 80G"},
        {"a10080gb", "a100 80G"},
        {"a100-40gb", "a100 40G"},
        {"nvidia_a100-sxm4-80gb", "a100 80G"},
        {"nvidia_a100_80gb_pcie", "a100 80G"},
        {"v100", "v100 16G..32G"},
        {"teslav100", "v100 16G..32G"},
        {"tesla_v100-sxm2-32gb", "v100 32G"},
        {"tesla_v100s-pcie-32gb", "v100s 32G"},
        {"nvidia_h100_80gb_hbm3", "h100 80G"},
        {"nvidia_h100_nvl", "h100nvl 94G"},
        {"h200", "h200 141G"},
        {"nvidia_gh200_480gb", "gh200 96G..144G"},
        {"nvidia_geforce_rtx_4090", "rtx4090 24G"},
        {"geforce_rtx_2080_ti", "rtx2080ti 11G"},
        {"1080ti", "gtx1080ti 11G"},
        {"nvidia_rtx_a6000", "a6000 48G"},
        {"rtx_6000", "rtx6000 24G..96G"},
        {"quadro_rtx_6000", "quadrortx6000 24G"},
        {"nvidia_rtx_6000_ada_generation", "rtx6000ada 48G"},
        {"nvidia_rtx_pro_6000_blackwell_server_edition", "rtxpro6000 96G"},
        {"mi250x", "mi250x 64G..128G"},
        {"amd_instinct_mi300x", "mi300x 192G"},
        {"48gb", "? 48G"},
        {"t400", "? ?"},
        {"ampere", "? ?"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(identified(text_format("gpu:%s:4", cases[i][0]), ""), cases[i][1]);
}

TEST(a_slice_has_its_own_size_and_never_the_cards)
{
    assert_string_equal(identified("gpu:a100_1g.5gb:7", ""), "a100_1g.5gb 5G slice");
    assert_string_equal(identified("gpu:nvidia_h100_80gb_hbm3_3g.40gb:2", ""),
                        "h100_3g.40gb 40G slice");
    assert_string_equal(identified("gpu:rtx_pro_6000_2g.48gb:2", ""),
                        "rtxpro6000_2g.48gb 48G slice");
    assert_string_equal(identified("gpu:2g.20gb:3", ""), "? 20G slice");
    assert_string_equal(identified("gpu:a100_80gb_mig:7", "80gb"), "a100_mig ? slice");
    assert_string_equal(identified("gpu:7", "a100,80gb,mig"), "a100_mig ? slice by mig");
    assert_string_equal(identified("gpu:7", "mig,a100-80g"), "a100_mig ? slice by mig");
}

TEST(features_name_what_the_type_does_not)
{
    assert_string_equal(identified("gpu:4", "intel,l40s,nopreempt"), "l40s 48G by l40s");
    assert_string_equal(identified("gpu:4", "h100,h100nvl"), "h100nvl 94G by h100nvl");
    assert_string_equal(identified("gpu:4", "a100,a100-80g"), "a100 80G by a100-80g");
    assert_string_equal(identified("gpu:a100:4", "a100,gpu80"), "a100 80G by gpu80");
    assert_string_equal(identified("gpu:4", "GPU_SKU:V100_SXM2,GPU_MEM:32GB"),
                        "v100 32G by GPU_MEM:32GB");
    assert_string_equal(identified("gpu:ampere:4", "a40"), "a40 48G by a40");
}

TEST(a_doubtful_feature_says_nothing)
{
    assert_string_equal(identified("gpu:4", "rack_a10,ib"), "? ?");
    assert_string_equal(identified("gpu:4", "v100,a100"), "? ?");
    assert_string_equal(identified("gpu:a100:4", "512gb"), "a100 40G..80G");
    assert_string_equal(identified("gpu:a100:4", "40gb,80gb"), "a100 40G by 40gb");
    assert_string_equal(identified("gpu:t4:1,gpu:a100:1", "t4,a100"), "t4 16G");
}

TEST(every_spelling_finds_its_own_model)
{
    ARRAY_EACH(model, &catalogue.models) {
        assert_true(model->memory.count);
        ARRAY_EACH(spelling, &model->spellings) {
            const char *found = identified(text_format("gpu:nvidia_%s:1", *spelling), "");

            assert_string_equal(text_split(found, " ").items[0], model->name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_as_sites_write_them),
        cmocka_unit_test(a_slice_has_its_own_size_and_never_the_cards),
        cmocka_unit_test(features_name_what_the_type_does_not),
        cmocka_unit_test(a_doubtful_feature_says_nothing),
        cmocka_unit_test(every_spelling_finds_its_own_model),
    };

    return cmocka_run_group_tests(tests, load, NULL);
}
