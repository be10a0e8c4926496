#include "util/strbuf.h"

#include <stdio.h>
#include <string.h>

#include "util/mem.h"

char *strbuf_reserve(struct strbuf *buffer, size_t extra)
{
    if (!buffer->data || buffer->length + extra >= buffer->capacity) {
        buffer->capacity = 2 * buffer->length + extra + 32;
        char *larger = mem_alloc(buffer->capacity, 1);
        buffer->data = buffer->data ? memcpy(larger, buffer->data, buffer->length) : larger;
    }
    return buffer->data + buffer->length;
}

void strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t count)
{
    memcpy(strbuf_reserve(buffer, count), bytes, count);
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
}

void strbuf_add(struct strbuf *buffer, const char *text)
{
    strbuf_add_bytes(buffer, text, strlen(text));
}

void strbuf_add_char(struct strbuf *buffer, char byte)
{
    strbuf_add_bytes(buffer, &byte, 1);
}

void strbuf_vaddf(struct strbuf *buffer, const char *format, va_list arguments)
{
    char usual[256];
    va_list first;

    va_copy(first, arguments);
    const int length = vsnprintf(usual, sizeof(usual), format, first);
    va_end(first);
    if (length <= 0)
        return;
    if ((size_t)length < sizeof(usual)) {
        strbuf_add_bytes(buffer, usual, (size_t)length);
        return;
    }
    vsnprintf(strbuf_reserve(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    buffer->length += (size_t)length;
}

void strbuf_addf(struct strbuf *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    strbuf_vaddf(buffer, format, arguments);
    va_end(arguments);
}

const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->data ? buffer->data : "";
}
