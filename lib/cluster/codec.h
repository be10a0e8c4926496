/* Turns values into bytes and back, for the pipe from a child process and for the cache.
 *
 * One function describes each type for both directions, so they cannot disagree. The bytes suit
 * only the build that wrote them. */
#ifndef GSUB_CLUSTER_CODEC_H
#define GSUB_CLUSTER_CODEC_H

#include "cluster/snapshot.h"
#include "util/strbuf.h"

/* `{0}` writes. */
struct codec {
    struct strbuf written;
    const char *next; /* when reading; strings are not copied, so the bytes must last */
    const char *end;
    bool is_reading;
    bool is_broken; /* all reads then yield zeros */
};

/* Reads what codec_seal() returned. It starts broken if any byte was changed or lost. */
struct codec codec_open(const struct strbuf *bytes);

/* What was written, with a checksum. */
const struct strbuf *codec_seal(struct codec *codec);

/* Whether all was read, and no more. */
bool codec_finished(const struct codec *codec);

void codec_number(struct codec *codec, uint64_t *number);
void codec_flag(struct codec *codec, bool *flag);
void codec_text(struct codec *codec, const char **text); /* which may be NULL */
void codec_names(struct codec *codec, struct strv *names);
void codec_snapshot(struct codec *codec, struct snapshot *snapshot);

/* Changes with the layout of the types, and with `text`. */
uint64_t codec_signature(const char *text);

#endif
