/* Manual pages, in the man macros. They hold no date, so that builds can be reproduced. */
#include "manual.h"

#include "cli/help.h"
#include "cli/parse.h"

static void put_escaped(hats_buffer *out, const char *text) {
    static const struct {
        char plain;
        const char *escaped;
    } escapes[] = {{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'`', "\\(ga"},
                   {'"', "\\(dq"}, {'~', "\\(ti"}, {'^', "\\(ha"}};
    for (; *text != '\0'; text++) {
        const char *escaped = NULL;
        for (size_t i = 0; i < HATS_COUNT(escapes); i++) {
            escaped = escapes[i].plain == *text ? escapes[i].escaped : escaped;
        }
        if (*text == '\n') {
            hats_buffer_append_text(out, text[1] == '\n' ? "\n.PP\n" : "\n.br\n");
            text += text[1] == '\n';
        } else if (*text == '.' && out->size > 0 && out->data[out->size - 1] == '\n') {
            hats_buffer_append_text(out, "\\&."); /* or it would be a request */
        } else if (escaped != NULL) {
            hats_buffer_append_text(out, escaped);
        } else {
            hats_buffer_append_byte(out, (uint8_t)*text);
        }
    }
}

static void put(hats_buffer *out, const char *before, const char *text, const char *after) {
    hats_buffer_append_text(out, before);
    put_escaped(out, text);
    hats_buffer_append_text(out, after);
}

static void put_made(hats_buffer *out, const char *before, hats_buffer *text, const char *after) {
    put(out, before, hats_buffer_text(text), after);
    out->failed = out->failed || text->failed;
    hats_buffer_free(text);
}

static void put_page_name(hats_buffer *out, const char *before, const char *name,
                          const char *after) {
    hats_buffer joined = {0};
    hats_append_joined(&joined, name, '-');
    put_made(out, before, &joined, after);
}

static void put_synopsis(hats_buffer *out, const hats_invocation *invocation) {
    hats_buffer synopsis = {0};
    hats_help_synopsis(&synopsis, invocation->command, invocation->name);
    put_made(out, "\\fB", &synopsis, "\\fR\n");
}

static void put_flags(hats_buffer *out, const hats_command *command, const char *heading) {
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        hats_buffer_printf(out, "%s.TP\n", i == 0 ? heading : "");
        if (flag->letter != 0) {
            hats_buffer_printf(out, "\\fB\\-%c\\fR, ", flag->letter);
        }
        put(out, "\\fB\\-\\-", flag->name, "\\fR");
        if (flag->value_name != NULL) {
            put(out, " \\fI", flag->value_name, "\\fR");
        }
        put(out, "\n", flag->help, "\n");
    }
}

static void put_examples(hats_buffer *out, const hats_command *command, const char *heading) {
    for (const char *const *example = command->examples; example && *example; example++) {
        hats_buffer_append_text(out, example == command->examples ? heading : "");
        put(out, ".IP $ 2\n", *example, "\n");
    }
}

static void put_subsections(hats_buffer *out, const hats_invocation *parent) {
    for (const hats_command *const *sub = parent->command->subcommands; sub && *sub; sub++) {
        const hats_invocation invocation = hats_invocation_of(parent, *sub);
        put(out, ".SS ", invocation.name, "\n");
        put_synopsis(out, &invocation);
        put(out, ".PP\n", (*sub)->summary, ".\n");
        if ((*sub)->description != NULL) {
            put(out, ".PP\n", (*sub)->description, "\n");
        }
        put_flags(out, *sub, "");
        put_examples(out, *sub, "");
        put_subsections(out, &invocation);
    }
}

static void put_index(hats_buffer *out, const hats_invocation *program) {
    for (const hats_command *const *sub = program->command->subcommands; *sub != NULL; sub++) {
        put_page_name(out, ".TP\n.BR ", hats_invocation_of(program, *sub).name, " (1)\n");
        put(out, "", (*sub)->summary, ".\n");
    }
}

void hats_manual_page(hats_buffer *out, const hats_invocation *invocation, bool is_program) {
    const hats_command *command = invocation->command;
    put_page_name(out, ".TH ", invocation->name, " 1 \"\" \"hats " HATS_VERSION "\"\n.nh\n.ad l\n");
    put_page_name(out, ".SH NAME\n", invocation->name, " \\- ");
    put(out, "", command->summary, "\n.SH SYNOPSIS\n");
    put_synopsis(out, invocation);
    if (command->description != NULL) {
        put(out, ".SH DESCRIPTION\n", command->description, "\n");
    }
    const bool is_index = is_program && command->subcommands != NULL;
    hats_buffer_append_text(out, command->subcommands != NULL ? ".SH COMMANDS\n" : "");
    (is_index ? put_index : put_subsections)(out, invocation);
    put_flags(out, command, ".SH OPTIONS\n");
    put_examples(out, command, ".SH EXAMPLES\n");
    hats_buffer_append_text(out, is_index ? ".SH SEE ALSO\nThe guides are in share/doc/hats.\n"
                                          : ".SH SEE ALSO\n.BR hats (1)\n");
}
