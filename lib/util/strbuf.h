/* A growing string. `{0}` is an empty one; its text is always terminated and belongs to the pool.
 */
#ifndef GSUB_UTIL_STRBUF_H
#define GSUB_UTIL_STRBUF_H

#include <stdarg.h>
#include <stddef.h>

struct strbuf {
    char *data;
    size_t length;
    size_t capacity;
};

/* Makes room for `extra` more bytes, and returns where they go. The caller advances `length`. */
char *strbuf_reserve(struct strbuf *buffer, size_t extra);

void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t count);
void strbuf_add_char(struct strbuf *buffer, char byte);
void strbuf_addf(struct strbuf *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void strbuf_vaddf(struct strbuf *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Never NULL. */
const char *strbuf_text(const struct strbuf *buffer) __attribute__((returns_nonnull));

#endif
