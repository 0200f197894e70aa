#include "loader.h"

#include "sealed_copy.h"
#include "value.h"

#include "base/file.h"
#include "base/hex.h"
#include "base/suggest.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool check_version(const hats_plugin *plugin, const char *path, hats_error *error) {
    if (plugin->abi_major != HATS_ABI_MAJOR) {
        return hats_fail(error, "%s has ABI %u.%u, and this host has ABI %d.%d; %s", path,
                         plugin->abi_major, plugin->abi_minor, HATS_ABI_MAJOR, HATS_ABI_MINOR,
                         plugin->abi_major > HATS_ABI_MAJOR
                             ? "upgrade hats"
                             : "upgrade the plugin, or rebuild it with this host's SDK");
    }
    if (plugin->abi_minor > HATS_ABI_MINOR) {
        return hats_fail(
            error, "%s needs ABI %u.%u, which is newer than this host's %d.%d; upgrade hats", path,
            plugin->abi_major, plugin->abi_minor, HATS_ABI_MAJOR, HATS_ABI_MINOR);
    }
    /* The size in ABI 1.0, which ends with close. */
    if (plugin->size < offsetof(hats_plugin, close) + sizeof plugin->close) {
        return hats_fail(error,
                         "%s has a descriptor that is too short; start it with HATS_PLUGIN_ABI "
                         "and rebuild the plugin",
                         path);
    }
    return true;
}

/* Returns NULL, or what the descriptor lacks. */
static const char *find_flaw(const hats_plugin *plugin) {
    const uint32_t flags = plugin->flags;
    const uint32_t takes_records = HATS_ROLE_CHECK | HATS_ROLE_FRAME | HATS_ROLE_EXTENSION;
    const bool is_parallel = (flags & HATS_PARALLEL) != 0;
    if (!hats_is_name(plugin->id, HATS_ID_ALPHABET)) {
        return "an id of 1 to 64 of a-z, 0-9, - and _";
    }
    if (!hats_is_name(plugin->version, HATS_ID_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZ.+")) {
        return "a version such as 1.0.0";
    }
    if (is_parallel == ((flags & HATS_ORDERED) != 0)) {
        return "exactly one of the flags HATS_ORDERED and HATS_PARALLEL";
    }
    if (is_parallel &&
        ((flags & (HATS_ROLE_READER | HATS_ROLE_FRAME)) != 0 || plugin->finish != NULL)) {
        return "the flag HATS_ORDERED, to be a reader or a frame or to have finish()";
    }
    if (plugin->open == NULL || plugin->close == NULL) {
        return "the functions open() and close()";
    }
    if (((flags & HATS_ROLE_READER) != 0 && plugin->read == NULL) ||
        ((flags & takes_records) != 0 && plugin->batch == NULL) ||
        ((flags & HATS_ROLE_FRAME) != 0 && (plugin->observe == NULL || plugin->finish == NULL))) {
        return "the functions of its role: read(), batch(), or for a frame observe() and finish() "
               "too";
    }
    return NULL;
}

static bool open_object(hats_module *module, const char *file, hats_error *error) {
    module->handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (module->handle == NULL) {
        const char *cause = dlerror();
        return hats_fail(error, "%s cannot be loaded as a plugin: %s", module->path,
                         cause != NULL ? cause : "out of memory");
    }
    const hats_plugin *plugin = dlsym(module->handle, "hats_plugin_entry");
    if (plugin == NULL) {
        return hats_fail(error,
                         "%s does not export hats_plugin_entry, so it is no hats plugin; "
                         "rebuild the plugin with this host's SDK",
                         module->path);
    }
    if (!check_version(plugin, module->path, error)) {
        return false;
    }
    const char *flaw = find_flaw(plugin);
    if (flaw != NULL) {
        return hats_fail(error, "%s is not a usable plugin: it needs %s", module->path, flaw);
    }
    module->plugin = plugin;
    return true;
}

static bool hash_file(const char *path, hats_buffer *contents, uint8_t sha256[HATS_HASH_SIZE],
                      hats_error *error) {
    const bool ok = hats_file_read(path, HATS_PLUGIN_MAX_SIZE, contents, error);
    hats_sha256(contents->data, contents->size, sha256);
    return ok;
}

static bool check_pin(const hats_module *module, const uint8_t *pin, hats_error *error) {
    return pin == NULL || memcmp(pin, module->sha256, HATS_HASH_SIZE) == 0 ||
           hats_fail(error,
                     "%s has the SHA-256 %s, but the pipeline pins %s; it is not the plugin "
                     "that was pinned",
                     module->path, hats_hex32(module->sha256).text, hats_hex32(pin).text);
}

static bool load_copy(hats_module *module, const uint8_t *pin, hats_error *error) {
    hats_buffer contents = {0};
    hats_sealed_copy copy = {.fd = -1};
    const bool ok = hash_file(module->path, &contents, module->sha256, error) &&
                    check_pin(module, pin, error) &&
                    hats_sealed_copy_make(hats_buffer_bytes(&contents), &copy, error);
    hats_buffer_free(&contents);
    module->copy_fd = copy.fd;
    return ok && open_object(module, copy.path, error);
}

static bool load(hats_module *module, const char *path, bool is_shipped, const uint8_t *pin,
                 hats_error *error) {
    *module = (hats_module){.path = strdup(path), .is_shipped = is_shipped, .copy_fd = -1};
    if (module->path == NULL) {
        return hats_out_of_memory(error);
    }
    if (!is_shipped) {
        return load_copy(module, pin, error);
    }
    return (pin == NULL ||
            (hats_module_sha256(module, module->sha256, error) && check_pin(module, pin, error))) &&
           open_object(module, path, error);
}

bool hats_module_load(hats_module *module, const char *path, const uint8_t *pin,
                      hats_error *error) {
    const char *directory = hats_directory(HATS_PLUGIN_DIRECTORY);
    const size_t length = strlen(directory);
    char real[PATH_MAX];
    const bool is_shipped = realpath(path, real) != NULL && strncmp(real, directory, length) == 0 &&
                            strrchr(real, '/') == real + length;
    return load(module, is_shipped ? real : path, is_shipped, pin, error);
}

static bool fail_unknown(const char *name, hats_error *error) {
    char nearest[NAME_MAX + 1] = "";
    hats_suggestion suggestion = {.typed = name};
    DIR *directory = opendir(hats_directory(HATS_PLUGIN_DIRECTORY));
    for (const struct dirent *entry; directory != NULL && (entry = readdir(directory)) != NULL;) {
        char offered[NAME_MAX + 1];
        snprintf(offered, sizeof offered, "%.*s", (int)strcspn(entry->d_name, "."), entry->d_name);
        if (offered[0] != '\0') {
            hats_suggestion_offer(&suggestion, offered);
        }
        if (suggestion.nearest == offered) {
            suggestion.nearest = memcpy(nearest, offered, sizeof nearest);
        }
    }
    if (directory != NULL) {
        closedir(directory);
    }
    if (suggestion.nearest != NULL) {
        return hats_fail(error, "there is no stage \"%s\"; did you mean \"%s\"?", name, nearest);
    }
    return hats_fail(error,
                     "there is no stage \"%s\" in %s; name any other plugin by a path, as in "
                     "./%s.so",
                     name, hats_directory(HATS_PLUGIN_DIRECTORY), name);
}

bool hats_module_load_shipped(hats_module *module, const char *name, const uint8_t *pin,
                              hats_error *error) {
    char path[PATH_MAX + 128];
    snprintf(path, sizeof path, "%s/%s.so", hats_directory(HATS_PLUGIN_DIRECTORY), name);
    if (!hats_is_name(name, HATS_ID_ALPHABET) || access(path, F_OK) != 0) {
        *module = (hats_module){.copy_fd = -1};
        return fail_unknown(name, error);
    }
    return load(module, path, true, pin, error);
}

void hats_module_unload(hats_module *module) {
    if (module->handle != NULL) {
        dlclose(module->handle);
    }
    /* A plugin may outlive dlclose, and then a new one under its descriptor's number would resolve
     * to it. So the descriptor of one that was loaded stays open. */
    if (module->path != NULL && module->copy_fd >= 0 && module->handle == NULL) {
        close(module->copy_fd);
    }
    free(module->path);
    *module = (hats_module){.copy_fd = -1};
}

bool hats_module_sha256(const hats_module *module, uint8_t sha256[HATS_HASH_SIZE],
                        hats_error *error) {
    if (!module->is_shipped) {
        memcpy(sha256, module->sha256, HATS_HASH_SIZE);
        return true;
    }
    hats_buffer contents = {0};
    const bool ok = hash_file(module->path, &contents, sha256, error);
    hats_buffer_free(&contents);
    return ok;
}
