/* hats trust: maintains a trust file. */
#include "cli/command.h"
#include "cli/output.h"
#include "edit.h"

#include "base/file.h"
#include "base/hex.h"
#include "base/lock.h"
#include "bundle/read.h"
#include "canon/text.h"
#include "canon/time.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DAY_MS = 86400000
};

typedef struct {
    const hats_arguments *arguments;
    const char *name;         /* as given */
    char *target;             /* with links followed, so that a link stays one; NULL if it is new */
    hats_directory_lock lock; /* on its directory, since the file itself is replaced */
    hats_trust_text text;
} trust_file;

static bool in_file(const trust_file *file, bool ok, hats_error *error) {
    if (!ok) {
        hats_error_in_file(error, file->name);
    }
    return ok;
}

static bool lock(trust_file *file, hats_error *error) {
    file->target = realpath(file->name, NULL);
    hats_buffer path = {0};
    hats_path_append_directory(&path, file->target != NULL ? file->target : file->name);
    hats_buffer_append_text(&path, ".");
    const bool ok = path.failed
                        ? hats_out_of_memory(error)
                        : hats_directory_lock_take(&file->lock, hats_buffer_text(&path), error);
    hats_buffer_free(&path);
    return in_file(file, ok, error);
}

static bool load(trust_file *file, bool may_be_new, hats_error *error) {
    hats_buffer contents = {0};
    struct stat status;
    const bool is_new = may_be_new && lstat(file->name, &status) != 0 && errno == ENOENT;
    const bool ok =
        (is_new || hats_file_read(file->name, HATS_YAML_MAX_SIZE, &contents, error)) &&
        in_file(file, hats_trust_text_load(&file->text, hats_buffer_bytes(&contents), error),
                error);
    hats_buffer_free(&contents);
    return ok;
}

static bool save(const trust_file *file, hats_error *error) {
    const char *path = file->target != NULL ? file->target : file->name;
    hats_buffer contents = {0};
    hats_trust_text_save(&file->text, &contents);
    hats_new_file out = {0};
    bool ok = (!contents.failed || hats_out_of_memory(error)) &&
              hats_new_file_open(&out, path, 0666, error);
    struct stat old;
    if (ok && stat(path, &old) == 0) {
        /* Only root can give a file away, and for anyone else it changes owner as in an editor. */
        ok = ((fchown(out.fd, old.st_uid, old.st_gid) == 0 || errno == EPERM) &&
              fchmod(out.fd, old.st_mode & 0777) == 0) ||
             hats_fail(error, "%s: %s", path, strerror(errno));
    }
    ok = ok && hats_fd_write(out.fd, path, contents.data, contents.size, error) &&
         hats_new_file_commit(&out, HATS_REPLACE_EXISTING, error);
    hats_new_file_close(&out);
    hats_buffer_free(&contents);
    return ok;
}

static int32_t with_file(const hats_arguments *arguments,
                         bool (*work)(trust_file *file, hats_error *error)) {
    trust_file file = {.arguments = arguments, .name = hats_flag_value(arguments, "trust")};
    hats_error error;
    const bool ok = work(&file, &error);
    hats_trust_text_free(&file.text);
    free(file.target);
    hats_directory_lock_release(&file.lock);
    return ok ? 0 : hats_complain(&error);
}

/* A key id, or else the path of a public key. */
static bool key_id_of(const char *key, uint8_t id[HATS_HASH_SIZE], hats_error *error) {
    if (hats_hex_decode(hats_bytes_of(key), id, HATS_HASH_SIZE)) {
        return true;
    }
    const size_t digits = strspn(key, "0123456789abcdefABCDEF");
    if (digits >= 8 && key[digits] == '\0' && access(key, F_OK) != 0) {
        return hats_fail(error,
                         "a key id has 64 hex digits, and \"%s\" has %zu; reports show only its "
                         "start, so get the whole id from the signer",
                         key, digits);
    }
    hats_buffer contents = {0};
    hats_public_key parsed = {0};
    bool ok = hats_file_read(key, HATS_KEY_FILE_MAX, &contents, error);
    if (ok && !hats_public_key_parse(hats_buffer_bytes(&contents), &parsed, error)) {
        hats_error_in_file(error, key);
        ok = false;
    }
    memcpy(id, parsed.id, HATS_HASH_SIZE);
    hats_buffer_free(&contents);
    return ok;
}

/* ---- add ---- */

static bool normal_text(trust_file *file, const char *flag, const char *given, const char **text,
                        hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    const char *wrong = hats_text_normalise(hats_bytes_of(given), normal);
    if (wrong != NULL) {
        return hats_fail(error, "--%s is not usable: %s", flag, wrong);
    }
    *text = hats_arena_text(&file->text.arena, normal);
    return *text != NULL || hats_out_of_memory(error);
}

static bool read_period(const hats_arguments *arguments, hats_trust_entry *entry,
                        hats_error *error) {
    const char *last = hats_flag_value(arguments, "not-after");
    if ((hats_flag_given(arguments, "not-before") &&
         !hats_flag_time(arguments, "not-before", &entry->not_before, error)) ||
        (last != NULL && !hats_flag_time(arguments, "not-after", &entry->not_after, error))) {
        return false;
    }
    if (last != NULL && last[strspn(last, "0123456789-")] == '\0') {
        entry->not_after += DAY_MS - 1; /* as in the file, a bare date is that whole day */
    }
    return entry->not_before <= entry->not_after ||
           hats_fail(error, "--not-after is earlier than --not-before");
}

static bool read_entry(trust_file *file, hats_trust_entry *entry, hats_error *error) {
    const hats_arguments *arguments = file->arguments;
    const char **tenants =
        hats_arena_array(&file->text.arena, arguments->flag_count, sizeof *tenants);
    *entry = (hats_trust_entry){.not_before = INT64_MIN,
                                .not_after = INT64_MAX,
                                .revoked_at = INT64_MAX,
                                .limits_tenants = hats_flag_given(arguments, "tenant"),
                                .tenants = tenants,
                                .allow_unsealed = hats_flag_given(arguments, "allow-unsealed")};
    bool ok = tenants != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < arguments->flag_count; i++) {
        ok = strcmp(arguments->flags[i].name, "tenant") != 0 ||
             normal_text(file, "tenant", arguments->flags[i].value, &tenants[entry->tenant_count++],
                         error);
    }
    return ok &&
           normal_text(file, "name", hats_flag_value(arguments, "name"), &entry->name, error) &&
           key_id_of(arguments->operands[0], entry->key_id, error) &&
           read_period(arguments, entry, error);
}

static bool add(trust_file *file, hats_error *error) {
    hats_trust_entry entry;
    if (!read_entry(file, &entry, error) || !lock(file, error) || !load(file, true, error)) {
        return false;
    }
    const hats_trust_entry *listed = hats_trust_find(&file->text.trust, entry.key_id);
    if (listed != NULL) {
        return in_file(file,
                       hats_yaml_fail(error, listed->source,
                                      "this key is already listed, as %s%s; edit that entry",
                                      listed->name,
                                      listed->revoked_at != INT64_MAX ? ", and revoked" : ""),
                       error);
    }
    if (!in_file(file, hats_trust_text_add(&file->text, &entry, error), error) ||
        !save(file, error)) {
        return false;
    }
    hats_print_line("Added %s, key %s, to %s.", entry.name, hats_hex32(entry.key_id).text,
                    file->name);
    return true;
}

/* ---- revoke ---- */

/* A signer's name, or else one key. */
typedef struct {
    bool is_name;
    char name[HATS_TEXT_MAX + 1];
    uint8_t key_id[HATS_HASH_SIZE];
} choice;

static bool is_chosen(const void *context, const hats_trust_entry *entry) {
    const choice *chosen = context;
    return chosen->is_name ? strcmp(entry->name, chosen->name) == 0
                           : memcmp(entry->key_id, chosen->key_id, HATS_HASH_SIZE) == 0;
}

static bool choose(const trust_file *file, choice *chosen, hats_error *error) {
    const hats_trust *trust = &file->text.trust;
    const char *which = file->arguments->operands[0];
    chosen->is_name = hats_text_normalise(hats_bytes_of(which), chosen->name) == NULL;
    for (size_t i = 0; chosen->is_name && i < trust->count; i++) {
        if (is_chosen(chosen, &trust->entries[i])) {
            return true;
        }
    }
    chosen->is_name = false;
    return (key_id_of(which, chosen->key_id, error) &&
            hats_trust_find(trust, chosen->key_id) != NULL) ||
           hats_fail(error,
                     "%s: \"%s\" is not the name, key id or public key file of any signer there; "
                     "see `hats trust list`",
                     file->name, which);
}

static bool revoke_keys(trust_file *file, hats_error *error) {
    int64_t time = 0;
    choice chosen;
    if (!hats_flag_time(file->arguments, "at", &time, error) || !lock(file, error) ||
        !load(file, false, error) || !choose(file, &chosen, error)) {
        return false;
    }
    const hats_trust before = file->text.trust;
    bool has_changed = false;
    for (size_t i = 0; i < before.count; i++) {
        const hats_trust_entry *entry = &before.entries[i];
        has_changed = has_changed || (is_chosen(&chosen, entry) && time < entry->revoked_at);
    }
    if (has_changed &&
        !(in_file(file, hats_trust_text_revoke(&file->text, is_chosen, &chosen, time, error),
                  error) &&
          save(file, error))) {
        return false;
    }
    for (size_t i = 0; i < before.count; i++) {
        const hats_trust_entry *entry = &before.entries[i];
        const bool is_new = time < entry->revoked_at;
        if (is_chosen(&chosen, entry)) {
            hats_print_line("%s, key %s, %s revoked from %s.", entry->name,
                            hats_hex32(entry->key_id).text, is_new ? "is" : "was already",
                            hats_time_format(is_new ? time : entry->revoked_at).text);
        }
    }
    return true;
}

/* ---- list ---- */

static void print_entry(const hats_trust_entry *entry) {
    hats_print_line("%s  %s", hats_hex32(entry->key_id).text, entry->name);
    if (entry->revoked_at != INT64_MAX) {
        hats_print_line("  revoked from %s", hats_time_format(entry->revoked_at).text);
    }
    if (entry->not_before != INT64_MIN) {
        hats_print_line("  not before %s", hats_time_format(entry->not_before).text);
    }
    if (entry->not_after != INT64_MAX) {
        hats_print_line("  not after %s", hats_time_format(entry->not_after).text);
    }
    if (entry->limits_tenants && entry->tenant_count == 0) {
        hats_print_line("  for no tenant");
    }
    for (size_t i = 0; i < entry->tenant_count; i++) {
        hats_print_line("  for tenant %s", entry->tenants[i]);
    }
    if (entry->allow_unsealed) {
        hats_print_line("  unsealed bundles allowed");
    }
}

static json_t *time_or_null(int64_t time) {
    return time == INT64_MIN || time == INT64_MAX ? json_null()
                                                  : json_string(hats_time_format(time).text);
}

static json_t *entry_as_json(const hats_trust_entry *entry) {
    json_t *tenants = entry->limits_tenants ? json_array() : json_null();
    for (size_t i = 0; i < entry->tenant_count; i++) {
        if (json_array_append_new(tenants, json_string(entry->tenants[i])) != 0) {
            json_decref(tenants);
            return NULL;
        }
    }
    return json_pack("{s:s,s:s,s:o,s:o,s:o,s:o,s:b}", "name", entry->name, "key_id",
                     hats_hex32(entry->key_id).text, "not_before", time_or_null(entry->not_before),
                     "not_after", time_or_null(entry->not_after), "revoked_at",
                     time_or_null(entry->revoked_at), "tenants", tenants, "allow_unsealed",
                     entry->allow_unsealed);
}

static bool list(trust_file *file, hats_error *error) {
    if (!load(file, false, error)) {
        return false;
    }
    const hats_trust *trust = &file->text.trust;
    const bool as_json = hats_flag_is(file->arguments, "format", "json");
    json_t *whole = json_pack("{s:[]}", "signers");
    bool ok = whole != NULL;
    for (size_t i = 0; ok && i < trust->count; i++) {
        const char *spelt = hats_yaml_get(&trust->signers->children[i], "key_id")->text;
        uint8_t id[HATS_HASH_SIZE];
        ok = hats_hex_decode(hats_bytes_of(spelt), id, sizeof id);
        if (ok && as_json) {
            ok = json_array_append_new(json_object_get(whole, "signers"),
                                       entry_as_json(hats_trust_find(trust, id))) == 0;
        } else if (ok) {
            print_entry(hats_trust_find(trust, id));
        }
    }
    if (trust->count == 0) {
        hats_note("%s trusts nobody", file->name);
    }
    ok = ok ? !as_json || hats_print_json(whole, error) : hats_out_of_memory(error);
    json_decref(whole);
    return ok;
}

static int32_t run_add(const hats_arguments *arguments) {
    return with_file(arguments, add);
}

static int32_t run_revoke(const hats_arguments *arguments) {
    return with_file(arguments, revoke_keys);
}

static int32_t run_list(const hats_arguments *arguments) {
    return with_file(arguments, list);
}

#define TRUST_FLAG                                                       \
    {                                                                    \
        .name = "trust", .value_name = "FILE", .help = "the trust file", \
        .traits = HATS_FLAG_REQUIRED                                     \
    }

static const hats_command add_command = {
    .name = "add",
    .summary = "Trust a key",
    .operands = "KEY",
    .min_operands = 1,
    .max_operands = 1,
    .description = "KEY is a public key file or a key id. Confirm it with its owner by another "
                   "channel first. The trust file is made if it does not exist.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "name",
             .value_name = "NAME",
             .help = "the signer; successive keys of one signer share a name",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "tenant",
             .value_name = "TENANT",
             .help = "trust it for this tenant only",
             .traits = HATS_FLAG_REPEATS},
            {.name = "not-before", .value_name = "TIME", .help = "the earliest node it may sign"},
            {.name = "not-after", .value_name = "TIME", .help = "the latest node it may sign"},
            {.name = "allow-unsealed", .help = "accept its bundles without a seal"},
            {0},
        },
    .examples =
        (const char *const[]){"hats trust add --trust trust.yaml --name acme acme.pub.json", NULL},
    .run = run_add,
};

static const hats_command list_command = {
    .name = "list",
    .summary = "Show the keys of a trust file and their limits",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "format", .value_name = "text|json", .help = "how to print (default text)"},
            {0},
        },
    .examples = (const char *const[]){"hats trust list --trust trust.yaml", NULL},
    .run = run_list,
};

static const hats_command revoke_command = {
    .name = "revoke",
    .summary = "Revoke a key, or all the keys of a signer",
    .operands = "KEY|NAME",
    .min_operands = 1,
    .max_operands = 1,
    .description = "The entry stays in the file. A revocation can be moved earlier, never later.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "at", .value_name = "TIME", .help = "when it takes effect (default now)"},
            {0},
        },
    .examples = (const char *const[]){"hats trust revoke --trust trust.yaml acme", NULL},
    .run = run_revoke,
};

const hats_command hats_command_trust = {
    .name = "trust",
    .summary = "Add, list and revoke the keys of a trust file",
    .description = "Changes are atomic, and keep the file's comments, layout and line ends.",
    .subcommands =
        (const hats_command *const[]){&add_command, &list_command, &revoke_command, NULL},
};
