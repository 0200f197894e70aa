#include "cli/command.h"
#include "cli/output.h"

#include "base/cpu.h"
#include "crypto/openssl.h"

#include <stdio.h>
#include <unistd.h>

/* A package can leave these out after the build, as the Python wheel does. */
static const struct {
    const char *feature;
    const char *module;
} detachable[] = {{"JUNIT", "junit"}, {"MATRIX", "matrix"}, {"VENDOR", "vendor"}};

static bool is_installed(hats_bytes feature) {
    for (size_t i = 0; i < HATS_COUNT(detachable); i++) {
        if (hats_bytes_equal(feature, hats_bytes_of(detachable[i].feature))) {
            char path[8192];
            (void)snprintf(path, sizeof path, "%s/%s.so", hats_directory(HATS_PRIVATE_DIRECTORY),
                           detachable[i].module);
            return access(path, F_OK) == 0;
        }
    }
    return true;
}

static void print_features(void) {
    char installed[sizeof " " HATS_FEATURE_NAMES] = "";
    size_t size = 0;
    for (const char *name = HATS_FEATURE_NAMES; *name != '\0'; name += strspn(name, " ")) {
        const hats_bytes feature = {(const uint8_t *)name, strcspn(name, " ")};
        if (is_installed(feature)) {
            installed[size++] = ' ';
            memcpy(installed + size, name, feature.size);
            size += feature.size;
        }
        name += feature.size;
    }
    hats_print_line("Features:%s", size > 0 ? installed : " none");
}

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
    print_features();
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
