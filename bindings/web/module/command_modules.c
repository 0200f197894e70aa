/* Stands in for cli/modules.c: the modules are linked in, and no other program can be started. */
#include "cli/modules.h"

#include "cli/output.h"
#include "tools/audit/command_main.h"
#include "tools/report/command_audits.h"

#include <string.h>

hats_command_main hats_audit_main, hats_rules_test_main, hats_show_main;
hats_audit_merge_function hats_audit_merge_main;
hats_audit_error_function hats_audit_show_error;

#define LINKED(function) \
    { #function, (hats_any_function *)(function) }

static const struct {
    const char *symbol;
    hats_any_function *function;
} linked[] = {
    LINKED(hats_audit_main),      LINKED(hats_audit_merge_main), LINKED(hats_audit_show_error),
    LINKED(hats_rules_test_main), LINKED(hats_show_main),
};

static bool fail_absent(const char *part, hats_error *error) {
    return hats_fail(error,
                     "the web page and the npm package do not have the part \"%s\" of hats; use "
                     "the hats command for this",
                     part);
}

hats_any_function *hats_module_function(const char *module, const char *symbol, hats_error *error) {
    for (size_t i = 0; i < HATS_COUNT(linked); i++) {
        if (strcmp(linked[i].symbol, symbol) == 0) {
            return linked[i].function;
        }
    }
    (void)fail_absent(module, error);
    return NULL;
}

int32_t hats_run_program(const hats_arguments *arguments) {
    hats_error error;
    (void)fail_absent(arguments->command->program, &error);
    return hats_complain(&error);
}
