#include "modules.h"

#include "output.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

hats_any_function *hats_module_function(const char *module, const char *symbol, hats_error *error) {
    char path[8192];
    snprintf(path, sizeof path, "%s/%s.so", hats_directory(HATS_PRIVATE_DIRECTORY), module);
    if (access(path, F_OK) != 0) {
        (void)hats_fail(error,
                        "this cannot be loaded, since %s is missing; is hats installed whole, and "
                        "was it built with that feature? \"hats version\" lists them",
                        path);
        return NULL;
    }
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *address = handle != NULL ? dlsym(handle, symbol) : NULL;
    if (address == NULL) {
        const char *cause = dlerror();
        (void)hats_fail(error,
                        "this command cannot be loaded: %s; is hats installed whole, with the "
                        "libraries it needs?",
                        cause != NULL ? cause : path);
    }
    hats_any_function *function = NULL;
    memcpy(&function, &address, sizeof function); /* ISO C has no cast between the two */
    return function;
}

int32_t hats_run_program(const hats_arguments *arguments) {
    hats_buffer text = {0}; /* the words, each ending with a NUL */
    hats_buffer_printf(&text, "%s/%s%c%s%c", hats_directory(HATS_PRIVATE_DIRECTORY),
                       arguments->command->program, 0, arguments->command->name, 0);
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_argument flag = arguments->flags[i];
        hats_buffer_printf(&text, "--%s%s%s%c", flag.name, flag.value != NULL ? "=" : "",
                           flag.value != NULL ? flag.value : "", 0);
    }
    hats_buffer_append(&text, "--", sizeof "--");
    for (size_t i = 0; i < arguments->operand_count; i++) {
        hats_buffer_printf(&text, "%s%c", arguments->operands[i], 0);
    }
    char **words = calloc(arguments->flag_count + arguments->operand_count + 4, sizeof *words);
    hats_error error;
    if (words == NULL || text.failed) {
        (void)hats_out_of_memory(&error);
    } else {
        for (size_t at = 0, i = 0; at < text.size; at += strlen(words[i++]) + 1) {
            words[i] = (char *)text.data + at;
        }
        execv(hats_buffer_text(&text), words);
        (void)hats_fail(&error, "%s: cannot start it: %s; is hats installed whole?",
                        hats_buffer_text(&text), strerror(errno));
    }
    free((void *)words);
    hats_buffer_free(&text);
    return hats_complain(&error);
}
