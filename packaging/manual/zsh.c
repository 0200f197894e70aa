/* Completion for zsh: a function for each command, which calls _arguments or _describe. */
#include "manual.h"

#include "cli/parse.h"

/* For within single quotes; `special` are the characters that the specification reserves. */
static void put_escaped(hats_buffer *out, const char *text, const char *special) {
    for (; *text != '\0'; text++) {
        hats_buffer_append_text(out, *text == '\'' ? "'\\'" : strchr(special, *text) ? "\\" : "");
        hats_buffer_append_byte(out, *text == '\n' ? ' ' : (uint8_t)*text);
    }
}

static void put_function_name(hats_buffer *out, const char *before, const char *name,
                              const char *after) {
    hats_buffer_printf(out, "%s_command_", before);
    hats_append_joined(out, name, '_');
    hats_buffer_append_text(out, after);
}

static void put_value(hats_buffer *out, const char *value_name) {
    static const char *const paths[] = {"FILE", "PATH", "BUNDLE", "LOG"};
    hats_buffer_append_byte(out, ':');
    put_escaped(out, value_name, "\\:");
    if (strchr(value_name, '|') != NULL) {
        hats_buffer_append_text(out, ":(");
        for (const char *c = value_name; *c != '\0'; c++) {
            hats_buffer_append_byte(out, *c == '|' ? ' ' : (uint8_t)*c);
        }
        hats_buffer_append_byte(out, ')');
        return;
    }
    const char *action = strcmp(value_name, "DIR") == 0 ? "_files -/" : " ";
    for (size_t i = 0; i < HATS_COUNT(paths); i++) {
        action = strstr(value_name, paths[i]) != NULL ? "_files" : action;
    }
    hats_buffer_printf(out, ":%s", action);
}

static void put_flag(hats_buffer *out, const hats_flag *flag, bool is_short) {
    hats_buffer_printf(out, " \\\n        '%s", (flag->traits & HATS_FLAG_REPEATS) != 0 ? "*" : "");
    if (is_short) {
        hats_buffer_printf(out, "-%c[", flag->letter);
    } else {
        hats_buffer_printf(out, "--%s%s[", flag->name, flag->value_name != NULL ? "=" : "");
    }
    put_escaped(out, flag->help, "\\:[]");
    hats_buffer_append_byte(out, ']');
    if (flag->value_name != NULL) {
        put_value(out, flag->value_name);
    }
    hats_buffer_append_byte(out, '\'');
}

static void put_arguments(hats_buffer *out, const hats_command *command) {
    hats_buffer_append_text(out, "    _arguments -S '--help[show the usage]'");
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        put_flag(out, flag, false);
        if (flag->letter != 0) {
            put_flag(out, flag, true);
        }
    }
    hats_buffer_append_text(out,
                            command->max_operands > 0 ? " \\\n        '*:file:_files'\n" : "\n");
}

static void put_dispatch(hats_buffer *out, const hats_invocation *invocation) {
    const hats_command *const *subcommands = invocation->command->subcommands;
    hats_buffer_append_text(out, "    local -a choices=(\n");
    for (const hats_command *const *sub = subcommands; *sub != NULL; sub++) {
        hats_buffer_printf(out, "        '%s:", (*sub)->name);
        put_escaped(out, (*sub)->summary, "\\");
        hats_buffer_append_text(out, "'\n");
    }
    hats_buffer_append_text(out, "    )\n"
                                 "    if ((CURRENT == 2)); then\n"
                                 "        _describe command choices\n"
                                 "        return\n"
                                 "    fi\n"
                                 "    shift words\n"
                                 "    ((CURRENT--))\n"
                                 "    case $words[1] in\n");
    for (const hats_command *const *sub = subcommands; *sub != NULL; sub++) {
        hats_buffer_printf(out, "    %s) ", (*sub)->name);
        put_function_name(out, "", hats_invocation_of(invocation, *sub).name, " ;;\n");
    }
    hats_buffer_append_text(out, "    esac\n");
}

static void put_functions(hats_buffer *out, const hats_invocation *invocation) {
    put_function_name(out, "\n", invocation->name, "() {\n");
    if (invocation->command->subcommands != NULL) {
        put_dispatch(out, invocation);
    } else {
        put_arguments(out, invocation->command);
    }
    hats_buffer_append_text(out, "}\n");
    for (const hats_command *const *sub = invocation->command->subcommands; sub && *sub; sub++) {
        const hats_invocation below = hats_invocation_of(invocation, *sub);
        put_functions(out, &below);
    }
}

void hats_zsh_completion(hats_buffer *out, const hats_invocation *program) {
    hats_buffer_printf(out, "#compdef %s\n# Made from the command tables.\n", program->name);
    put_functions(out, program);
    put_function_name(out, "\n", program->name, "\n");
}
