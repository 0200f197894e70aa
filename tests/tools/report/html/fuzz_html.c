/* Whatever the results hold, the page is valid UTF-8 and has no tag but its own. */
#include "fuzz.h"
#include "given.h"

#include "base/utf8.h"
#include "tools/report/html/html.h"

#include <stdio.h>
#include <stdlib.h>

static const char our_tags[] =
    " !DOCTYPE html head meta title style body header main footer section article div span h1 h2 "
    "h3 p b i bdi code pre small ul li dl dt dd table thead tbody tr th td figure figcaption svg g "
    "text line path rect circle ";

static bool check(hats_buffer *page, hats_error *error) {
    const char *text = hats_buffer_text(page);
    if (page->failed) {
        return hats_out_of_memory(error);
    }
    if (!hats_utf8_is_valid(hats_buffer_bytes(page)) || strlen(text) != page->size) {
        abort();
    }
    for (const char *end = text + page->size;
         (text = memchr(text, '<', (size_t)(end - text))) != NULL;) {
        char tag[16];
        text += text[1] == '/' ? 2 : 1;
        size_t size = 0;
        while (size < sizeof tag - 3 && strchr(" >", text[size]) == NULL) {
            size++;
        }
        snprintf(tag, sizeof tag, " %.*s ", (int)size, text);
        if (strstr(our_tags, tag) == NULL) {
            abort();
        }
    }
    hats_buffer_truncate(page, 0);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_t *given = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
    const hats_results results = results_of_given(given);
    hats_error error;
    json_object_del(given, "repeat");
    if (given != NULL && !hats_report_html(&results, check, &error)) {
        abort();
    }
    json_decref(given);
    return 0;
}
