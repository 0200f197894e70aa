#include "manual.h"

#include "cli/output.h"

#include "base/file.h"

#include <stdio.h>

hats_invocation hats_invocation_of(const hats_invocation *parent, const hats_command *command) {
    hats_invocation invocation = {.command = command};
    snprintf(invocation.name, sizeof invocation.name, "%.80s%s%.40s",
             parent != NULL ? parent->name : "", parent != NULL ? " " : "", command->name);
    return invocation;
}

void hats_append_joined(hats_buffer *out, const char *name, char mark) {
    for (; *name != '\0'; name++) {
        hats_buffer_append_byte(out, (uint8_t)(*name == ' ' || *name == '-' ? mark : *name));
    }
}

/* Writes `text` to ROOT/PREFIXNAMESUFFIX, and empties it. */
static bool save(const char *root, const char *prefix, const char *name, const char *suffix,
                 hats_buffer *text, hats_error *error) {
    hats_buffer path = {0};
    hats_buffer_printf(&path, "%s/%s", root, prefix);
    hats_append_joined(&path, name, '-');
    hats_buffer_append_text(&path, suffix);
    const bool ok = path.failed || text->failed
                        ? hats_out_of_memory(error)
                        : hats_file_write(hats_buffer_text(&path), hats_buffer_bytes(text), 0666,
                                          HATS_REPLACE_EXISTING, error);
    hats_buffer_free(&path);
    hats_buffer_truncate(text, 0);
    return ok;
}

static bool write_all(const hats_invocation *program, const char *root, hats_buffer *text,
                      hats_error *error) {
    hats_bash_completion(text, program);
    bool ok = save(root, "bash-completion/completions/", program->name, "", text, error);
    hats_zsh_completion(text, program);
    ok = ok && save(root, "zsh/site-functions/_", program->name, "", text, error);
    hats_manual_page(text, program, true);
    ok = ok && save(root, "man/man1/", program->name, ".1", text, error);
    for (const hats_command *const *sub = program->command->subcommands; ok && sub && *sub; sub++) {
        const hats_invocation invocation = hats_invocation_of(program, *sub);
        hats_manual_page(text, &invocation, false);
        ok = save(root, "man/man1/", invocation.name, ".1", text, error);
    }
    return ok;
}

int hats_write_manual(const hats_command *program, int argc, char **argv) {
    const hats_invocation invocation = hats_invocation_of(NULL, program);
    hats_buffer text = {0};
    hats_error error;
    const bool ok = argc == 2 ? write_all(&invocation, argv[1], &text, &error)
                              : hats_fail(&error, "name the directory to write into");
    hats_buffer_free(&text);
    return ok ? 0 : hats_complain(&error);
}
