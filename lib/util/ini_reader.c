#include "util/ini_reader.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

struct reader {
    const char *cursor;
    struct ini_line line;
    const char *awaited; /* given to inih, and not yet handed back as a key */
    bool stopped;
    ini_callback *callback;
    void *data;
    struct diags *faults;
};

/* After a blank, `;` begins a comment. So does `#`, unless it is part of a word such as #SBATCH. */
static size_t length_before_comment(const char *line)
{
    size_t at = 0;

    for (; line[at]; at++) {
        if (at && !isspace((unsigned char)line[at - 1]))
            continue;
        if (line[at] == ';' || (line[at] == '#' && (!at || (!text_after(line + at, "#SBATCH") &&
                                                            !text_after(line + at, "#GSUB")))))
            break;
    }
    while (at && isspace((unsigned char)line[at - 1]))
        at--;
    return at;
}

static const char *unquoted(const char *value)
{
    const size_t length = strlen(value);

    if (length > 1 && strchr("\"'", value[0]) && strchr(value + 1, value[0]) == value + length - 1)
        return text_copy(value + 1, length - 2);
    return text_copy(value, length);
}

static void add_fault(const struct reader *reader, const char *text, const char *hint)
{
    diags_add(reader->faults, SEVERITY_ERROR, NULL, reader->line.origin, "%s", text)->hint = hint;
}

static void read_header(struct reader *reader, const char *line)
{
    const size_t length = strcspn(line, "]");
    const char *rest = line[length] ? line + length + 1 : NULL;

    if (!rest)
        add_fault(reader, text_format("'%s' lacks its closing ]", line), NULL);
    else if (*rest && *rest != ';' && *rest != '#')
        add_fault(reader, text_format("'%s' follows the section's name", text_trim(rest)),
                  "put each key on a line of its own");
    reader->line = (struct ini_line){text_trim(text_copy(line + 1, length - 1)),
                                     .origin = reader->line.origin};
    reader->stopped = !reader->callback(reader->data, &reader->line);
}

/* inih's source of lines. It sees only those that should hold a key. */
static char *next_line(char *buffer, int size, void *stream)
{
    struct reader *reader = stream;

    if (reader->awaited)
        add_fault(reader, text_format("'%s' is not of the form key = value", reader->awaited),
                  "to continue a list or a text, repeat its key");
    reader->awaited = NULL;
    while (!reader->stopped && *reader->cursor) {
        const char *raw = text_replace(text_next_line(&reader->cursor), "\xC2\xA0", " ");
        const char *line = raw + strspn(raw, TEXT_BLANKS);
        const size_t length = length_before_comment(line);

        reader->line.origin.line++;
        if (line[0] == '[') {
            read_header(reader, text_copy(line, length));
        } else if (length > INI_LONGEST_LINE || length >= (size_t)size) {
            add_fault(reader, text_format("the line is longer than %d bytes", INI_LONGEST_LINE),
                      "to continue a list or a text, repeat its key");
        } else if (length) {
            reader->awaited = text_copy(line, length);
            return memcpy(buffer, reader->awaited, length + 1);
        }
    }
    return NULL;
}

static int take_key(void *stream, const char *section, const char *key, const char *value)
{
    struct reader *reader = stream;

    (void)section;
    if (!value || !*key)
        return 1;
    reader->awaited = NULL;
    reader->line.key = text_replace(text_lower(key), "_", "-");
    reader->line.value = unquoted(value);
    reader->stopped = !reader->callback(reader->data, &reader->line);
    return 1;
}

void ini_read(const char *text, size_t size, const char *file, ini_callback *callback, void *data,
              struct diags *faults)
{
    struct reader reader = {text_skip_bom(text), .line.origin = {LAYER_PROFILE, file, 0},
                            .callback = callback, .data = data, .faults = faults};

    if (strlen(text) != size) {
        add_fault(&reader, "the file holds a NUL byte, as UTF-16 does", "save it as UTF-8");
        return;
    }
    reader.cursor = text_replace(text_replace(reader.cursor, "\r\n", "\n"), "\r", "\n");
    ini_parse_stream(next_line, &reader, take_key, &reader);
}
