/* Prints what libhats-lines gives, for test_library.py.
 * Usage: lines_probe PATH [OPTION=VALUE]... [-- [MEMBER=VALUE]...]...
 * Each -- starts a query, which is put to each input in turn. */
#include <hats/lines.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 16
};

static char **read_query(char **words, hats_lines_query *query) {
    *query = (hats_lines_query){.size = sizeof *query};
    for (; *words != NULL && strcmp(*words, "--") != 0; words++) {
        const char *value = strchr(*words, '=') + 1;
        const char **texts[] = {&query->since, &query->until, &query->source, &query->text};
        const char *const names[] = {"since=", "until=", "source=", "text="};
        for (size_t i = 0; i < 4; i++) {
            *texts[i] = strstr(*words, names[i]) == *words ? value : *texts[i];
        }
        const uint64_t number = strtoull(value, NULL, 10);
        query->flags |= strstr(*words, "flags=") == *words ? (uint32_t)number : 0;
        query->first_entry += strstr(*words, "entry=") == *words ? number : 0;
        query->first_segment += strstr(*words, "segment=") == *words ? number : 0;
    }
    return words;
}

static void print_lines(hats_lines *lines) {
    hats_line line = {.size = sizeof line};
    hats_problem problem;
    uint32_t step = 0;
    while ((step = hats_lines_next(lines, &line, &problem)) <= HATS_LINES_BUSY) {
        if (step == HATS_LINES_GOT) {
            printf("%s %" PRIu64 " %" PRIu32 " %.*s\n", line.machine != NULL ? line.machine : "-",
                   line.entry, line.flags, (int)line.text_size, (const char *)line.text);
        }
    }
    if (step == HATS_LINES_FAILED) {
        printf("failed: %s\n", problem.message);
    } else {
        printf("left out %" PRIu64 "\n", hats_lines_left_out(lines));
    }
}

int main(int argc, char **argv) {
    hats_argument options[MOST_OPTIONS];
    hats_request request = {
        .size = sizeof request, .logical_time = INT64_C(1800000000000), .arguments = options};
    int at = 2;
    for (; at < argc && strcmp(argv[at], "--") != 0 && at < MOST_OPTIONS; at++) {
        char *value = strchr(argv[at], '=');
        *value = '\0';
        options[request.argument_count++] = (hats_argument){argv[at], value + 1};
    }
    hats_problem problem;
    hats_lines *lines = hats_lines_open(argv[1], &request, &problem);
    for (size_t i = 0; lines != NULL && hats_lines_input(lines, i) != NULL; i++) {
        puts(hats_status_name(hats_result_status(hats_lines_verify(lines, i))));
        if (at == argc) {
            print_lines(lines);
        }
        for (char **words = argv + at; *words != NULL;) {
            hats_lines_query query;
            words = read_query(words + 1, &query);
            (void)hats_lines_select(lines, &query, NULL);
            print_lines(lines);
        }
    }
    if (lines == NULL) {
        printf("failed: %s\n", problem.message);
    }
    hats_lines_close(lines);
    return 0;
}
