/* Writes a page for each line of standard input (see given.h), and a NUL after each. */
#include "given.h"

#include "tools/report/html/html.h"

#include <stdio.h>

static bool print(hats_buffer *text, hats_error *error) {
    const bool ok = !text->failed && fwrite(text->data, 1, text->size, stdout) == text->size;
    hats_buffer_truncate(text, 0);
    return ok || hats_fault(error, "the page could not be written");
}

int main(void) {
    json_t *given = NULL;
    hats_error error;
    while ((given = json_loadf(stdin, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, NULL)) != NULL) {
        const hats_results results = results_of_given(given);
        const bool ok = hats_report_html(&results, print, &error);
        json_decref(given);
        if (!ok) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        putchar('\0');
    }
    return 0;
}
