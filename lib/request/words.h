/* Reads options from words as getopt_long does for sbatch, keeping each one's origin. */
#ifndef GSUB_REQUEST_WORDS_H
#define GSUB_REQUEST_WORDS_H

#include "request/setting.h"

struct word {
    const char *text;
    struct origin origin;
};

struct words {
    ARRAY_OF(struct word);
};

struct word_reader {
    struct words words;
    enum dialect dialect;
    size_t next;        /* the first word not yet read */
    unsigned component; /* given to each setting that is read */
    bool saw_dashes;    /* `--` ended the options */
};

/* A reader at the start of a command line. */
struct word_reader words_of_command(const struct strv *words, enum dialect dialect);

/* Appends to `settings` up to the first word that is no option, or just past `--`.
 *
 * A long option that nobody knows becomes OPT_UNKNOWN, since a site's plugin may own it. It takes
 * the next word as its value unless that is an option or a script. */
bool words_read_options(struct word_reader *reader, struct settings *settings, struct diag *error);

#endif
