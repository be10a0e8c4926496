#include "report/page.h"

#include "report/fold.h"
#include "util/quote.h"

void page_add(struct page *page, const char *indent, enum style style, const char *text)
{
    const char *styled = style_apply(style, page->colour, quote_terminal(text));

    strbuf_add(&page->text, fold_message(indent, styled, page->width));
}

void page_add_verbatim(struct page *page, const char *indent, enum style style, const char *text)
{
    strbuf_addf(&page->text, "%s%s\n", indent,
                style_apply(style, page->colour, quote_terminal(text)));
}

void page_add_step(struct page *page, struct next_step step)
{
    page_add(page, "  ", STYLE_PLAIN, text_format("%s%s", step.text, step.command ? ":" : ""));
    if (step.command)
        page_add_verbatim(page, "    ", STYLE_CYAN, step.command);
}
