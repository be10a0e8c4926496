#include "plan/rules.h"

#include <string.h>

#include "plan/edit.h"
#include "plan/facts.h"
#include "request/gres.h"

/* Sets `*deciding` to the comparison that made the last condition hold. */
static bool test_all(const struct section *section, enum key_id key, const struct facts *facts,
                     const struct comparison **deciding)
{
    ARRAY_EACH(entry, &section->entries) {
        if (entry->key == key && !(*deciding = condition_test(&entry->condition, facts)))
            return false;
    }
    return true;
}

bool rules_hold(const struct section *section, enum key_id key, const struct facts *facts)
{
    const struct comparison *deciding = NULL;

    return test_all(section, key, facts, &deciding);
}

const char *rules_text(const struct section *section, enum key_id key)
{
    struct strv conditions = {0};

    ARRAY_EACH(entry, &section->entries) {
        if (entry->key == key)
            strv_add(&conditions, entry->text);
    }
    return strv_join(&conditions, " and ");
}

static void join_gres(struct layered *job, const char *value, const char *reason)
{
    const struct gres_items added = gres_parse(value);

    ARRAY_EACH(item, &added) {
        const struct gres_items present = gres_parse(settings_value(&job->options, OPT_GRES));
        bool is_there = false;

        ARRAY_EACH(other, &present)
            is_there |= text_equal(other->name, item->name);
        if (!is_there)
            edit_add_gres(job, item->text, false, reason);
    }
}

static bool join_constraint(struct layered *job, const struct setting *added, const char *reason,
                            struct diag *error)
{
    struct constraint present;
    struct constraint more;

    if (!constraint_parse(settings_value(&job->options, OPT_CONSTRAINT), NOWHERE, &present,
                          error) ||
        !constraint_parse(added->value, added->origin, &more, error) ||
        !constraint_and(&present, &more, &present, error))
        return false;
    edit_put_text(job, OPT_CONSTRAINT, constraint_text(&present), reason);
    return true;
}

static bool may_replace(const struct wish *wish, const struct candidate *candidate,
                        const struct entry *entry)
{
    const struct setting *rival = edit_rival(&candidate->job, entry->option);

    if (!rival || (entry->key == KEY_DEFAULT && rival->origin.layer == LAYER_PROFILE))
        return true;
    if (entry->key == KEY_DEFAULT || (entry->option == OPT_PARTITION && wish->partitions.count) ||
        (entry->option == OPT_QOS && wish->qos && rival->origin.layer >= wish->layer))
        return false;
    /* `set = account={account}-gpu` builds on the user's value instead of overruling it. */
    if (entry->value && strstr(entry->value, text_format("{%s}", rival->name)))
        return true;
    return wish_outranks(wish, &candidate->job, entry->option);
}

static bool apply_option(const struct wish *wish, struct candidate *candidate,
                         const struct section *section, const struct entry *entry,
                         struct diag *error)
{
    const bool joins = entry->option == OPT_GRES || entry->option == OPT_CONSTRAINT;
    const char *value = entry->value ? facts_fill(&candidate->facts, entry->value) : NULL;
    const char *reason = entry->reason;
    struct setting setting;

    if (!(option_table[entry->option].flags & (unsigned)wish->request->dialect) ||
        (!joins && !may_replace(wish, candidate, entry)))
        return true;
    if (!reason)
        reason =
            section->kind == SECTION_SITE
                ? text_format("from the profile %s", wish->site->name)
                : text_format("for the %s %s", section_kind_names[section->kind], section->name);
    const struct setting *rival = edit_rival(&candidate->job, entry->option);
    if (!joins && rival && (rival->id != entry->option || text_equal(value, "")))
        edit_drop(&candidate->job, rival->id, reason);
    if (text_equal(value, ""))
        return true;
    if (!setting_make(entry->option, value, entry->origin, &setting, error))
        return false;
    if (entry->option == OPT_CONSTRAINT)
        return join_constraint(&candidate->job, &setting, reason, error);
    if (joins)
        join_gres(&candidate->job, value, reason);
    else
        edit_put(&candidate->job, setting, reason);
    return true;
}

static bool apply_options(const struct wish *wish, struct candidate *candidate,
                          const struct section *section)
{
    struct diag error;

    ARRAY_EACH(entry, &section->entries) {
        if (!entry->option || (wish->only_reviews && entry->option != OPT_ACCOUNT))
            continue;
        if (entry->value && strchr(entry->value, '{'))
            candidate->facts = facts_of(wish, candidate);
        if (!apply_option(wish, candidate, section, entry, &error))
            return candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_LIMITS, error.origin, "%s",
                                    error.text);
    }
    return true;
}

/* A partition or QoS of another queue must not come along to this one. */
static void leave_other_queues(const struct wish *wish, struct candidate *candidate)
{
    static const enum option_id ids[] = {OPT_PARTITION, OPT_QOS};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        const bool binds = ids[i] == OPT_QOS ? wish->qos != NULL : wish->partitions.count > 0;
        const struct strv values = text_split(settings_value(&wish->job.options, ids[i]), ",");

        ARRAY_EACH(value, &values) {
            if (!binds && site_claims(wish->site, ids[i], *value))
                edit_drop(&candidate->job, ids[i], "the intent chooses the queue");
        }
    }
}

static bool keep_off_preemptible(const struct wish *wish, struct candidate *candidate)
{
    const struct entry *safe = section_entry(candidate->queue, KEY_SAFE_FEATURE);
    struct diag error;

    if (!safe || !wish_has(wish, OPT_NO_PREEMPT))
        return true;
    const struct setting added = {OPT_CONSTRAINT, .value = safe->text, .origin = safe->origin};
    return join_constraint(&candidate->job, &added, "--no-preempt", &error) ||
           candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_LIMITS, NOWHERE, "%s", error.text);
}

bool rules_apply_scopes(const struct wish *wish, struct candidate *candidate)
{
    leave_other_queues(wish, candidate);
    for (enum scope scope = SCOPE_COUNT; scope-- > 0;) {
        if (candidate->scopes[scope] && !apply_options(wish, candidate, candidate->scopes[scope]))
            return false;
    }
    return keep_off_preemptible(wish, candidate);
}

static bool apply_messages(const struct wish *wish, struct candidate *candidate,
                           const struct section *rule, struct origin origin)
{
    static const struct {
        enum key_id key;
        enum severity severity;
    } kinds[] = {
        {KEY_REFUSE, SEVERITY_ERROR},  {KEY_WARN, SEVERITY_WARNING}, {KEY_ADVISE, SEVERITY_ADVICE},
        {KEY_REVIEW, SEVERITY_ADVICE}, {KEY_NOTE, SEVERITY_NOTE},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *text = section_text(rule, kinds[i].key);

        if (!text)
            continue;
        text = facts_fill(&candidate->facts, text);
        if (kinds[i].key == KEY_REFUSE && !wish->is_forced) {
            candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_LIMITS, origin, "%s", text);
            /* The site's own words say more than a bare limit. */
            candidate->objection.nearness = UINT64_MAX;
            return false;
        }
        candidate->is_doubtful |= kinds[i].key == KEY_REFUSE;
        diags_add(kinds[i].key == KEY_REVIEW ? &candidate->findings : &candidate->notes,
                  kinds[i].severity, rule->name, kinds[i].key == KEY_NOTE ? NOWHERE : origin, "%s",
                  text);
    }
    return true;
}

bool rules_apply(const struct wish *wish, struct candidate *candidate)
{
    candidate->facts = facts_of(wish, candidate);
    ARRAY_EACH(rule, &wish->site->sections) {
        const struct comparison *deciding = NULL;

        if (rule->kind != SECTION_RULE || !test_all(rule, KEY_WHEN, &candidate->facts, &deciding))
            continue;
        if (deciding && (section_entry(rule, KEY_ADVISE) || section_entry(rule, KEY_WARN)))
            candidate->advised |= 1U << deciding->fact;
        if (!apply_messages(wish, candidate, rule,
                            deciding ? facts_origin(wish, candidate, deciding) : NOWHERE) ||
            !apply_options(wish, candidate, rule))
            return false;
        if (section_entry(rule, KEY_SET) || section_entry(rule, KEY_DEFAULT)) {
            candidate->shape = shape_measure(&candidate->job.options, candidate->shape.gpus,
                                             candidate->shape.nodes);
            candidate->facts = facts_of(wish, candidate);
        }
    }
    return true;
}
