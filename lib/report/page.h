/* Paragraphs and commands for a terminal. Texts are given raw. */
#ifndef GSUB_REPORT_PAGE_H
#define GSUB_REPORT_PAGE_H

#include "jobs/diagnosis.h"
#include "report/style.h"
#include "util/strbuf.h"

struct page {
    struct strbuf text;
    bool colour;
    size_t width;
};

void page_add(struct page *page, const char *indent, enum style style, const char *text);

/* For a command or a log's line, which is never folded. */
void page_add_verbatim(struct page *page, const char *indent, enum style style, const char *text);

void page_add_step(struct page *page, struct next_step step);

#endif
