#include "backend/handover.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "backend/restate.h"
#include "host/capture.h"
#include "util/env.h"
#include "util/file.h"
#include "util/mem.h"
#include "util/units.h"
#include "util/writable.h"

struct call {
    struct strv argv;
    struct strv env;
    const char *input; /* or NULL */
    const char *copy;  /* of the script, alone in a private folder; or NULL */
};

static void add_step_cpus(const struct plan *plan, struct call *call)
{
    const char *entry = restate_step_cpus(plan);
    const char *export = settings_value(&plan->options, OPT_EXPORT);

    if (!entry)
        return;
    env_put(&call->env, entry);
    /* NIL has no equal among lists, which all load the login environment. */
    if (!export || strcasecmp(export, "ALL") == 0 || strcasecmp(export, "NIL") == 0)
        return;
    env_default(&call->env, "SLURM_EXPORT_ENV", export);
    strv_add(&call->argv, text_format("--export=%s,%s", export, entry));
}

/* Whether sbatch would read `text` there. A pipe has been emptied, and a file may have changed. */
static bool holds(const char *path, const char *text)
{

    struct strbuf content = {0};

    return file_is_regular(path) && file_read(path, strlen(text), &content) &&
           text_equal(strbuf_text(&content), text);
}

static void remove_copy(const struct call *call)
{
    if (call->copy) {
        unlink(call->copy);
        rmdir(path_folder(call->copy));
    }
}

static bool make_copy(struct call *call, const char *name, const char *text, struct diag *error)
{
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && *chosen == '/' && access(chosen, W_OK) == 0 ? chosen : "/tmp";
    const char *folder = mkdtemp(writable(text_format("%s/gsub.XXXXXX", parent)));

    call->copy = folder ? text_format("%s/%s", folder, name) : NULL;
    if (call->copy && file_create(call->copy, text))
        return true;
    return FAIL_HINT(error, NOWHERE, "set TMPDIR to a folder with room",
                     "cannot write a copy of the script for sbatch in %s: %s", parent,
                     strerror(errno));
}

static bool add_script(const struct plan *plan, const char *text, struct call *call,
                       struct diag *error)
{
    const struct script *script = &plan->request->script;

    if (script->kind == SCRIPT_COMMAND) {
        strv_add(&call->argv, "--ignore-pbs");
        if (!settings_have(&plan->options, OPT_JOB_NAME))
            strv_add(&call->argv, text_format("--job-name=%s", script->name));
    }
    if (script->kind == SCRIPT_COMMAND || script->kind == SCRIPT_STDIN)
        call->input = text;
    if (script->kind != SCRIPT_FILE)
        return true;
    if (!holds(script->path, text) && !make_copy(call, script->name, text, error))
        return false;
    if (!call->copy && script->path[0] == '-')
        strv_add(&call->argv, "--");
    strv_add(&call->argv, call->copy ? call->copy : script->path);
    strv_add_all(&call->argv, &script->arguments);
    return true;
}

static bool prepare(const struct local_slurm *local, const struct plan *plan, struct call *call,
                    struct diag *error)
{
    const struct restated restated = restate_plan(plan);

    call->env = local_environment(local);
    ARRAY_EACH(name, &restated.unset)
        env_unset(&call->env, *name);
    strv_add(&call->argv, local->sbatch);
    strv_add_all(&call->argv, &restated.options);
    add_step_cpus(plan, call);
    return add_script(plan, restated.script, call, error);
}

/* "Submitted batch job 7 on cluster c", or "7;c" with --parsable. */
static bool read_job_line(const char *line, bool parsable, struct outcome *outcome)
{
    const char *start = text_after(line, "Submitted batch job ");
    uint64_t id = 0;

    if (!start && !parsable)
        return false;
    const char *digits = start ? start : line;
    const size_t length = strspn(digits, TEXT_DIGITS);
    const char *cluster = text_after(digits + length, start ? " on cluster " : ";");
    if (!length || (digits[length] && !cluster && !start) ||
        !units_parse_count(text_copy(digits, length), &id))
        return false;
    outcome->job_id = (uint32_t)id;
    outcome->cluster = cluster;
    return true;
}

/* A wrapper may print more, so a bare number is the last resort. */
static bool find_job(const char *output, bool may_be_bare, struct outcome *outcome)
{
    const char *end = strrchr(output, '\n');
    const struct strv lines =
        text_split(end ? text_copy(output, (size_t)(end - output)) : "", "\n");

    for (int parsable = 0; parsable <= may_be_bare; parsable++) {
        for (size_t i = lines.count; i-- > 0;) {
            if (read_job_line(lines.items[i], parsable, outcome))
                return true;
        }
    }
    return false;
}

static enum outcome_kind classify(const char *text)
{
    static const struct {
        const char *words;
        enum outcome_kind kind;
    } signs[] = {
        {"(connect failure)", OUTCOME_UNREACHABLE},
        {"Communication connection failure", OUTCOME_UNREACHABLE},
        {"Unable to contact slurm controller", OUTCOME_UNKNOWN},
        {"timed out", OUTCOME_UNKNOWN},
        {"Zero Bytes were transmitted", OUTCOME_UNKNOWN},
        {"Message send failure", OUTCOME_UNKNOWN},
        {"Message receive failure", OUTCOME_UNKNOWN},
        {"Communication shutdown failure", OUTCOME_UNKNOWN},
        {"Unexpected message received", OUTCOME_UNKNOWN},
        {"Header lengths are longer", OUTCOME_UNKNOWN},
        {"Connection reset by peer", OUTCOME_UNKNOWN},
    };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(text, signs[i].words))
            return signs[i].kind;
    }
    return OUTCOME_REFUSED;
}

static void read_failure(const char *errors, bool was_killed, struct outcome *outcome)
{
    static const char marker[] = "Batch job submission failed: ";
    const char *log = capture_plain(errors, "sbatch");
    const char *verdict = log ? strstr(log, marker) : NULL;

    outcome->message = log;
    outcome->kind = was_killed ? OUTCOME_UNKNOWN : OUTCOME_REFUSED;
    if (!verdict)
        return;
    const char *text = verdict + strlen(marker);
    outcome->text = text_copy(text, strcspn(text, "\n"));
    outcome->message = verdict > log ? text_copy(log, (size_t)(verdict - log) - 1) : NULL;
    outcome->kind = classify(outcome->text);
}

static bool read_and_relay(struct child *sbatch, send_relay *relay)
{
    const size_t seen = sbatch->errors.text.length;
    const bool more = child_read(sbatch);

    if (relay && sbatch->errors.text.length > seen)
        relay(strbuf_text(&sbatch->errors.text) + seen);
    return more;
}

static void follow(struct child *sbatch, const struct settings *options, send_relay *relay,
                   struct sent *sent)
{
    const bool is_trial = settings_have(options, OPT_TEST_ONLY);
    const bool waits = settings_have(options, OPT_WAIT) && !is_trial;
    const bool is_parsable = settings_have(options, OPT_PARSABLE);
    struct outcome *outcome = &sent->outcome;

    while (!sent->waiter && read_and_relay(sbatch, relay)) {
        if (waits && find_job(strbuf_text(&sbatch->output.text), is_parsable, outcome))
            sent->waiter = sbatch;
    }
    sent->status = sent->waiter ? 0 : child_finish(sbatch);
    const char *errors = strbuf_text(&sbatch->errors.text);
    sent->output = text_format("%s", strbuf_text(&sbatch->output.text));
    if (!is_trial && find_job(text_format("%s\n", sent->output), sent->status == 0, outcome))
        outcome->kind = OUTCOME_ACCEPTED;
    else if (sent->status == 0)
        outcome->kind = OUTCOME_TESTED;
    if (outcome->kind == OUTCOME_FAILED)
        read_failure(errors, sent->status > CHILD_KILLED && sent->status < UINT8_MAX, outcome);
    else
        outcome->message = capture_plain(errors, "sbatch");
}

void handover_send(const struct local_slurm *local, const struct plan *plan, send_relay *relay,
                   struct sent *sent)
{
    struct child *sbatch = mem_alloc(1, sizeof(*sbatch));
    struct call call = {0};

    child_hold_signals();
    if (prepare(local, plan, &call, &sent->outcome.error) &&
        child_start(sbatch, &call.argv, &call.env, call.input, &sent->outcome.error))
        follow(sbatch, &plan->options, relay, sent);
    remove_copy(&call);
    child_pass_signal();
}

int handover_wait(struct child *sbatch, send_relay *relay)
{
    child_hold_signals();
    while (read_and_relay(sbatch, relay))
        continue;
    const int status = child_finish(sbatch);
    child_pass_signal();
    return status;
}
