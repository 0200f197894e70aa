#include "help.h"

#include "parse.h"

#include "base/escape.h"

enum {
    WIDTH = 96,
    FLAG_COLUMN = 28,
    COMMAND_COLUMN = 16
};

/* Fills lines from `column` on, and starts each further one at `indent`. Line breaks are kept. */
static void put_wrapped(hats_buffer *out, const char *text, size_t column, size_t indent) {
    for (bool is_first = true; *text != '\0'; is_first = false) {
        const size_t size = strcspn(text, " \n");
        if (!is_first && column + 1 + size > WIDTH) {
            hats_buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first && column > 0) {
            hats_buffer_append_byte(out, ' ');
            column++;
        }
        hats_buffer_append(out, text, size);
        column += size;
        for (text += size; *text == ' ' || *text == '\n'; text++) {
            hats_buffer_append_text(out, *text == '\n' ? "\n" : "");
            column = *text == '\n' ? 0 : column;
        }
    }
    hats_buffer_append_byte(out, '\n');
}

/* Finishes a row whose first column began at `start`. */
static void put_second_column(hats_buffer *out, size_t start, size_t column, const char *text) {
    const size_t used = out->size - start;
    if (used + 2 > column) {
        hats_buffer_printf(out, "\n%*s", (int)column, "");
    } else {
        hats_buffer_printf(out, "%*s", (int)(column - used), "");
    }
    put_wrapped(out, text, column, column);
}

static void put_flag(hats_buffer *out, const hats_flag *flag) {
    hats_buffer_printf(out, "--%s%s%s", flag->name, flag->value_name != NULL ? " " : "",
                       flag->value_name != NULL ? flag->value_name : "");
}

void hats_help_synopsis(hats_buffer *out, const hats_command *command, const char *name) {
    hats_buffer_append_text(out, name);
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        if ((flag->traits & HATS_FLAG_REQUIRED) != 0) {
            hats_buffer_append_byte(out, ' ');
            put_flag(out, flag);
        }
    }
    hats_buffer_append_text(out, command->subcommands != NULL ? " COMMAND ..."
                                 : command->flags != NULL     ? " [options]"
                                                              : "");
    if (command->operands != NULL) {
        hats_buffer_printf(out, " %s", command->operands);
    }
}

static void put_flags(hats_buffer *out, const hats_command *command) {
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        hats_buffer_append_text(out, i == 0 ? "\nOptions:\n" : "");
        const size_t start = out->size;
        hats_buffer_append_text(out, "  ");
        if (flag->letter != 0) {
            hats_buffer_printf(out, "-%c, ", flag->letter);
        }
        put_flag(out, flag);
        put_second_column(out, start, FLAG_COLUMN, flag->help);
    }
}

static void put_subcommands(hats_buffer *out, const hats_command *command) {
    for (const hats_command *const *sub = command->subcommands; sub != NULL && *sub != NULL;
         sub++) {
        hats_buffer_append_text(out, sub == command->subcommands ? "\nCommands:\n" : "");
        const size_t start = out->size;
        hats_buffer_printf(out, "  %s", (*sub)->name);
        put_second_column(out, start, COMMAND_COLUMN, (*sub)->summary);
    }
}

void hats_help_text(hats_buffer *out, const hats_command *command, const char *name) {
    hats_buffer_printf(out, "%s.\n\nUsage: ", command->summary);
    hats_help_synopsis(out, command, name);
    hats_buffer_append_byte(out, '\n');
    put_subcommands(out, command);
    if (command->description != NULL) {
        hats_buffer_append_byte(out, '\n');
        put_wrapped(out, command->description, 0, 0);
    }
    put_flags(out, command);
    for (const char *const *example = command->examples; example != NULL && *example != NULL;
         example++) {
        hats_buffer_printf(out, "%s  %s\n", example == command->examples ? "\nExamples:\n" : "",
                           *example);
    }
}

static void put_stage_option(hats_buffer *out, const hats_parameter *option) {
    hats_buffer text = {0};
    hats_buffer_printf(&text, "  --%s %s", option->name,
                       option->value_name != NULL ? option->value_name : "");
    const size_t start = out->size;
    hats_escape_terminal(out, hats_buffer_bytes(&text));
    hats_buffer help = {0};
    hats_escape_terminal(&help, hats_bytes_of(option->help != NULL ? option->help : ""));
    put_second_column(out, start, FLAG_COLUMN, hats_buffer_text(&help));
    out->failed |= text.failed || help.failed;
    hats_buffer_free(&text);
    hats_buffer_free(&help);
}

void hats_help_of_pipeline(hats_buffer *out, const hats_pipeline *pipeline) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        const hats_parameter *options = stage->is_shipped ? NULL : stage->plugin->options;
        for (size_t j = 0; options != NULL && options[j].name != NULL; j++) {
            if (j == 0) {
                hats_buffer_printf(out, "\nOptions of the stage %s:\n", stage->plugin->id);
            }
            put_stage_option(out, &options[j]);
        }
    }
}
