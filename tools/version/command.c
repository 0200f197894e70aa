#include "cli/command.h"
#include "cli/output.h"

#include "base/cpu.h"
#include "crypto/openssl.h"

static int32_t version(const hats_arguments *arguments) {
    (void)arguments;
    hats_cpu cpu = HATS_CPU_PORTABLE;
    hats_error error;
    if (!hats_cpu_from_environment(&cpu, &error)) {
        return hats_complain(&error);
    }
    hats_print_line("hats %s", hats_version());
    hats_print_line("Plugin ABI: %d.%d", HATS_ABI_MAJOR, HATS_ABI_MINOR);
    hats_print_line("CPU back end: %s%s", hats_cpu_name(cpu),
                    cpu != HATS_CPU_PORTABLE && hats_cpu_has_sha_ni() ? " with SHA-NI" : "");
    hats_print_line("Library: %s", hats_openssl_version());
    hats_print_line("Features: %s", HATS_FEATURE_NAMES);
    hats_print_line("Stages: %s", hats_directory(HATS_PLUGIN_DIRECTORY));
    return 0;
}

const hats_command hats_command_version = {
    .name = "version",
    .summary = "Print the version, the CPU back end in use and the features built",
    .description = "The variable HATS_CPU (portable, avx2 or avx512) caps the back end. Every back "
                   "end gives the same results.",
    .examples = (const char *const[]){"hats version", NULL},
    .run = version,
};
