/* Completion for bash 3.2 and later. It needs nothing from the bash-completion package. */
#include "manual.h"

#include "cli/parse.h"

/* It calls _NAME_table, and leaves file names to bash. */
static const char driver[] =
    "    local command=$program current=${COMP_WORDS[COMP_CWORD]} flag= word i\n"
    "    local commands flags valued choices\n"
    "    \"$table\" \"$command\"\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ -n $flag ]]; then\n"
    "            [[ $word == = ]] || flag=\n"
    "        elif [[ $word == -- ]]; then\n"
    "            COMPREPLY=()\n"
    "            return\n"
    "        elif [[ -n $word && \" $valued \" == *\" $word \"* ]]; then\n"
    "            flag=$word\n"
    "        elif [[ -n $word && \" $commands \" == *\" $word \"* ]]; then\n"
    "            command+=\" $word\"\n"
    "            \"$table\" \"$command\"\n"
    "        fi\n"
    "    done\n"
    "    if [[ -n $flag ]]; then\n"
    "        \"$table\" \"$command $flag\"\n"
    "        COMPREPLY=($(compgen -W \"$choices\" -- \"${current#=}\"))\n"
    "    elif [[ $current == -* ]]; then\n"
    "        COMPREPLY=($(compgen -W \"$flags --help\" -- \"$current\"))\n"
    "    else\n"
    "        COMPREPLY=($(compgen -W \"$commands\" -- \"$current\"))\n"
    "    fi\n";

static void put_flags(hats_buffer *out, const hats_command *command, bool only_valued) {
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        if (!only_valued || flag->value_name != NULL) {
            hats_buffer_printf(out, " --%s", flag->name);
        }
        if (only_valued && flag->value_name != NULL && flag->letter != 0) {
            hats_buffer_printf(out, " -%c", flag->letter);
        }
    }
}

static void put_choices(hats_buffer *out, const char *name, const hats_flag *flag) {
    hats_buffer_printf(out, "    '%s --%s'", name, flag->name);
    if (flag->letter != 0) {
        hats_buffer_printf(out, " | '%s -%c'", name, flag->letter);
    }
    hats_buffer_append_text(out, ") choices='");
    for (const char *c = flag->value_name; *c != '\0'; c++) {
        hats_buffer_append_byte(out, *c == '|' ? ' ' : (uint8_t)*c);
    }
    hats_buffer_append_text(out, "' ;;\n");
}

static void put_rows(hats_buffer *out, const hats_invocation *invocation) {
    const hats_command *command = invocation->command;
    hats_buffer_printf(out, "    '%s') commands='", invocation->name);
    for (const hats_command *const *sub = command->subcommands; sub && *sub; sub++) {
        hats_buffer_printf(out, " %s", (*sub)->name);
    }
    hats_buffer_append_text(out, "' flags='");
    put_flags(out, command, false);
    hats_buffer_append_text(out, "' valued='");
    put_flags(out, command, true);
    hats_buffer_append_text(out, "' ;;\n");
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        if (flag->value_name != NULL && strchr(flag->value_name, '|') != NULL) {
            put_choices(out, invocation->name, flag);
        }
    }
    for (const hats_command *const *sub = command->subcommands; sub && *sub; sub++) {
        const hats_invocation below = hats_invocation_of(invocation, *sub);
        put_rows(out, &below);
    }
}

void hats_bash_completion(hats_buffer *out, const hats_invocation *program) {
    hats_buffer joined = {0};
    hats_append_joined(&joined, program->name, '_');
    const char *id = hats_buffer_text(&joined);
    hats_buffer_printf(out,
                       "# Completion for %s, made from its command tables.\n"
                       "_%s_table() {\n    commands= flags= valued= choices=\n    case $1 in\n",
                       program->name, id);
    put_rows(out, program);
    hats_buffer_printf(out,
                       "    esac\n}\n\n_%s() {\n    local program=%s table=_%s_table\n%s}\n\n"
                       "complete -o default -F _%s %s\n",
                       id, program->name, id, driver, id, program->name);
    out->failed = out->failed || joined.failed;
    hats_buffer_free(&joined);
}
