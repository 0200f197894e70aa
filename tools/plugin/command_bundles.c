/* hats plugin sign, verify, install, list and remove. */
#include "cli/output.h"
#include "cli/output_file.h"
#include "command.h"
#include "tools/seal/command_signing_key.h"

#include "base/file.h"
#include "base/hex.h"
#include "tools/plugin/vendor/archive.h"
#include "tools/plugin/vendor/installed.h"
#include "tools/plugin/vendor/kinds.h"
#include "tools/plugin/vendor/trust.h"
#include "json/tree.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A bundle under examination. Starts as {0}. */
typedef struct {
    hats_vendor_bundle bundle;
    hats_vendor_trust trust;
    const hats_manifest_stage *stage; /* the one that is meant, or NULL for all */
    hats_vendor_standing standing;
    bool is_refused; /* it was read as a bundle, and found wanting */
} examining;

static void examining_free(examining *e) {
    hats_vendor_bundle_free(&e->bundle);
    hats_vendor_trust_free(&e->trust);
}

static bool refuse(examining *e, const char *source, hats_error *error) {
    e->is_refused = e->bundle.is_readable && !error->is_fault;
    hats_error_in_file(error, source);
    return false;
}

static int32_t exit_code_of(const examining *e, bool ok, const hats_error *error) {
    const int32_t exit_code = ok ? 0 : hats_complain(error);
    return e->is_refused ? HATS_EXIT_REJECTED : exit_code;
}

static bool read_archive(examining *e, const char *path, hats_error *error) {
    hats_buffer archive = {0};
    const bool ok = hats_file_read(path, HATS_VENDOR_ARCHIVE_MAX_SIZE, &archive, error) &&
                    (hats_vendor_archive_read(hats_buffer_bytes(&archive), &e->bundle, error) ||
                     refuse(e, path, error));
    hats_buffer_free(&archive);
    return ok;
}

static bool read_installed(examining *e, const char *name, hats_error *error) {
    hats_stage_name parts;
    if (!hats_stage_name_parse(name, &parts, error)) {
        return false;
    }
    if (!hats_vendor_installed_read(&parts, &e->bundle, error)) {
        return refuse(e, name, error);
    }
    e->stage = hats_manifest_find_stage(&e->bundle.manifest, parts.id, parts.version);
    return true;
}

static bool assume_given_key(examining *e, const hats_arguments *arguments, hats_error *error) {
    hats_vendor_key key = {.name = e->bundle.manifest.vendor, .role = HATS_AS_VENDOR};
    return !hats_flag_given(arguments, "key") || (hats_flag_key_id(arguments, key.key_id, error) &&
                                                  hats_vendor_trust_assume(&e->trust, &key, error));
}

static bool judge(examining *e, const hats_arguments *arguments, const char *source,
                  hats_error *error) {
    if (!hats_vendor_trust_load(&e->trust, error) || !assume_given_key(e, arguments, error)) {
        return false;
    }
    e->trust.ignores_revoked = hats_flag_given(arguments, "allow-revoked");
    bool ok = hats_vendor_trust_judge(&e->trust, &e->bundle, e->stage,
                                      hats_flag_value(arguments, "certifier"), &e->standing, error);
    for (size_t i = 0; ok && i < e->bundle.manifest.stage_count; i++) {
        ok = hats_vendor_binary_here(&e->bundle.manifest.stages[i], HATS_ABI_MAJOR, HATS_ABI_MINOR,
                                     error) != NULL;
    }
    return ok || refuse(e, source, error);
}

/* ---- Saying what was found ---- */

typedef struct {
    char text[HATS_VENDOR_MAX_CERTIFIERS * (HATS_VENDOR_NAME_SIZE + 2) + 32];
} certifiers_text;

static certifiers_text describe_certifiers(const hats_vendor_standing *standing) {
    certifiers_text out = {"no trusted certifier"};
    for (size_t i = 0, used = 0; i < standing->certifier_count; i++, used = strlen(out.text)) {
        snprintf(out.text + used, sizeof out.text - used, "%s%s", i > 0 ? ", " : "certified by ",
                 standing->certifiers[i]);
    }
    return out;
}

/* An installed stage's bundle may hold others, which are revoked. */
static bool is_vouched_for(const examining *e, size_t index) {
    hats_error ignored;
    return e->stage == NULL ||
           hats_vendor_check_unrevoked(&e->trust, &e->bundle, &e->bundle.manifest.stages[index],
                                       &ignored);
}

/* It allocates nothing, so that an install which is done is not reported as failed. The names have
 * been checked, and need no escaping. */
static void print_stages(const examining *e, const char *verb) {
    const hats_manifest *manifest = &e->bundle.manifest;
    for (size_t i = 0; i < manifest->stage_count; i++) {
        if (is_vouched_for(e, i)) {
            printf("%s %s/%s@%s (%s)\n", verb, manifest->vendor, manifest->stages[i].id,
                   manifest->stages[i].version, describe_certifiers(&e->standing).text);
        }
    }
}

void hats_note_certification_warnings(const hats_vendor_bundle *bundle) {
    const char *text = hats_buffer_text(&bundle->warnings);
    for (size_t at = 0; at < bundle->warnings.size; at += strlen(text + at) + 1) {
        hats_note("%s", text + at);
    }
}

static void print_verified(const examining *e) {
    const hats_vendor_bundle *bundle = &e->bundle;
    print_stages(e, "VERIFIED");
    hats_print_line("  Licence: %s", bundle->manifest.licence);
    hats_print_line("  Files: %zu, each with the size and hash that were signed",
                    bundle->manifest.file_count);
    for (size_t i = 0; i < bundle->signature_count; i++) {
        const hats_manifest_signer *signer = &bundle->signers[i];
        const char *name = hats_vendor_name_of(&e->trust, signer);
        hats_print_line("  Signed as %s by the key %s (%s)", hats_signer_role_name(signer->role),
                        hats_hex32(signer->key_id).text,
                        hats_vendor_is_revoked(&e->trust, signer->key_id)
                            ? "revoked, so not counted"
                        : name == NULL ? "unknown, so not counted"
                                       : name);
    }
}

/* `problem` is NULL if the bundle is sound. Nothing that a refused one claims is repeated. */
static json_t *verdict_as_json(const examining *e, const char *source, const hats_error *problem) {
    const hats_manifest *manifest = &e->bundle.manifest;
    json_t *stages = json_array(), *certifiers = json_array();
    bool ok = true;
    for (size_t i = 0; problem == NULL && i < manifest->stage_count; i++) {
        ok &= !is_vouched_for(e, i) ||
              json_array_append_new(stages, json_sprintf("%s/%s@%s", manifest->vendor,
                                                         manifest->stages[i].id,
                                                         manifest->stages[i].version)) == 0;
    }
    for (size_t i = 0; problem == NULL && i < e->standing.certifier_count; i++) {
        ok &= json_array_append_new(certifiers, json_string(e->standing.certifiers[i])) == 0;
    }
    const char *status = problem == NULL ? "VERIFIED" : e->is_refused ? "FAILED" : "ERROR";
    return json_pack("{s:o, s:s, s:o, s:s?, s:s?, s:o, s:o}", "name",
                     hats_json_tree_string_or_null(source), "status", ok ? status : NULL, "error",
                     hats_json_tree_string_or_null(problem != NULL ? problem->message : NULL),
                     "vendor", problem == NULL ? manifest->vendor : NULL, "licence",
                     problem == NULL ? manifest->licence : NULL, "stages", stages, "certifiers",
                     certifiers);
}

/* ---- The commands ---- */

static bool names_installed_stage(const char *operand) {
    hats_stage_name parts;
    hats_error ignored;
    return hats_stage_name_parse(operand, &parts, &ignored) && access(operand, F_OK) != 0;
}

int32_t hats_plugin_verify_main(const hats_arguments *arguments) {
    const char *source = arguments->operands[0];
    examining e = {0};
    hats_error error;
    bool ok = (names_installed_stage(source) ? read_installed : read_archive)(&e, source, &error) &&
              judge(&e, arguments, source, &error);
    if (hats_flag_is(arguments, "format", "json")) {
        json_t *verdict = verdict_as_json(&e, source, ok ? NULL : &error);
        ok = hats_print_json(verdict, &error) && ok;
        json_decref(verdict);
    } else if (ok) {
        print_verified(&e);
    }
    if (ok) {
        hats_note_certification_warnings(&e.bundle);
    }
    const int32_t exit_code = exit_code_of(&e, ok, &error);
    examining_free(&e);
    return exit_code;
}

/* Certifiers may each have countersigned a copy of their own. An installed copy that is no longer
 * sound has nothing to give. */
static bool keep_installed_signatures(hats_vendor_bundle *bundle, hats_error *error) {
    const hats_manifest *manifest = &bundle->manifest;
    bool ok = true;
    for (size_t i = 0; ok && i < manifest->stage_count; i++) {
        examining earlier = {0};
        hats_path name;
        ok = hats_path_format(&name, error, "%s/%s@%s", manifest->vendor, manifest->stages[i].id,
                              manifest->stages[i].version) &&
             (read_installed(&earlier, name.text, error)
                  ? hats_vendor_bundle_gather(bundle, &earlier.bundle, HATS_AS_VENDOR, error) &&
                        hats_vendor_bundle_gather(bundle, &earlier.bundle, HATS_AS_CERTIFIER, error)
                  : !error->is_fault);
        examining_free(&earlier);
    }
    return ok;
}

static void print_kinds(const hats_manifest *manifest) {
    for (size_t i = 0; i < manifest->stage_count; i++) {
        if (hats_vendor_has_kinds(manifest, &manifest->stages[i])) {
            printf("From now on, hats verify gives files of its format to the reader %s\n",
                   manifest->stages[i].id);
        }
    }
}

static void note_if_revoked(examining *e) {
    hats_error why;
    e->trust.ignores_revoked = false;
    if (!hats_vendor_trust_judge(&e->trust, &e->bundle, NULL, NULL, &e->standing, &why)) {
        hats_note("%s, so only \"hats journal replay --allow-revoked\" will load it", why.message);
    }
}

int32_t hats_plugin_install_main(const hats_arguments *arguments) {
    const char *path = arguments->operands[0];
    examining e = {0};
    hats_error error;
    const bool ok = read_archive(&e, path, &error) && judge(&e, arguments, path, &error) &&
                    keep_installed_signatures(&e.bundle, &error) &&
                    hats_vendor_trust_judge(&e.trust, &e.bundle, NULL, NULL, &e.standing, &error) &&
                    hats_vendor_install(&e.bundle, &error);
    if (ok) {
        print_stages(&e, "Installed");
        print_kinds(&e.bundle.manifest);
        hats_note_certification_warnings(&e.bundle);
        note_if_revoked(&e);
    }
    const int32_t exit_code = exit_code_of(&e, ok, &error);
    examining_free(&e);
    return exit_code;
}

static bool choose_role(const hats_arguments *arguments, const hats_vendor_bundle *bundle,
                        hats_signer_role *role, hats_error *error) {
    const bool has_vendor = hats_vendor_bundle_has_signer(bundle, HATS_AS_VENDOR);
    const bool certifies =
        hats_flag_given(arguments, "as") ? hats_flag_is(arguments, "as", "certifier") : has_vendor;
    *role = certifies ? HATS_AS_CERTIFIER : HATS_AS_VENDOR;
    return has_vendor || !certifies ||
           hats_fail(error, "the vendor has not signed this bundle, and must do so first");
}

static bool save_signed(const hats_arguments *arguments, const hats_vendor_bundle *bundle,
                        hats_error *error) {
    const char *output = hats_flag_value(arguments, "output");
    struct stat status;
    if (output == NULL &&
        (lstat(arguments->operands[0], &status) != 0 || !S_ISREG(status.st_mode))) {
        return hats_fail(error, "%s is not a plain file, and so cannot be replaced; give --output",
                         arguments->operands[0]);
    }
    hats_buffer archive = {0};
    const bool ok =
        hats_vendor_archive_write(bundle, &archive, error) &&
        (output != NULL ? hats_write_output_file(arguments, output, &hats_vendor_bundle_output,
                                                 hats_buffer_bytes(&archive), error)
                        : hats_file_write(arguments->operands[0], hats_buffer_bytes(&archive), 0666,
                                          HATS_REPLACE_EXISTING, error));
    hats_buffer_free(&archive);
    return ok;
}

int32_t hats_plugin_sign_main(const hats_arguments *arguments) {
    examining e = {0};
    hats_error error;
    hats_signer_role role = HATS_AS_VENDOR;
    hats_secret_key *key = read_archive(&e, arguments->operands[0], &error) &&
                                   choose_role(arguments, &e.bundle, &role, &error)
                               ? hats_flag_signing_key(arguments, &error)
                               : NULL;
    const bool ok = key != NULL && hats_vendor_bundle_sign(&e.bundle, key, role, &error) &&
                    save_signed(arguments, &e.bundle, &error);
    if (ok) {
        hats_print_line("Signed as %s with the key %s", hats_signer_role_name(role),
                        hats_hex32(hats_secret_key_public(key)->id).text);
    }
    const int32_t exit_code = exit_code_of(&e, ok, &error);
    hats_secret_key_free(key);
    examining_free(&e);
    return exit_code;
}

typedef struct {
    const hats_arguments *arguments;
    json_t *rows; /* NULL for text */
    size_t count;
} listing;

static bool list_stage(void *context, const char *name, hats_error *error) {
    listing *l = context;
    examining e = {0};
    const bool is_sound = read_installed(&e, name, error) && judge(&e, l->arguments, name, error);
    bool ok = is_sound || !error->is_fault;
    if (ok && l->rows != NULL) {
        ok = json_array_append_new(l->rows, verdict_as_json(&e, name, is_sound ? NULL : error)) ==
                 0 ||
             hats_out_of_memory(error);
    } else if (ok && is_sound) {
        hats_print_line("%s  %s  %s", name, e.bundle.manifest.licence,
                        describe_certifiers(&e.standing).text);
    } else if (ok) {
        const bool is_named = hats_bytes_start_with(hats_bytes_of(error->message), name);
        hats_print_line("%s  REFUSED%s%s", name, is_named ? "" : ": ",
                        error->message + (is_named ? strlen(name) : 0));
    }
    l->count++;
    examining_free(&e);
    return ok;
}

int32_t hats_plugin_list_main(const hats_arguments *arguments) {
    const bool as_json = hats_flag_is(arguments, "format", "json");
    listing l = {arguments, as_json ? json_array() : NULL, 0};
    hats_error error;
    const bool ok = (!as_json || l.rows != NULL || hats_out_of_memory(&error)) &&
                    hats_vendor_installed_each(list_stage, &l, &error) &&
                    (!as_json || hats_print_json(l.rows, &error));
    if (ok && !as_json && l.count == 0) {
        hats_note("no vendor's stage is installed; see \"hats plugin install --help\"");
    }
    json_decref(l.rows);
    return ok ? 0 : hats_complain(&error);
}

int32_t hats_plugin_remove_main(const hats_arguments *arguments) {
    const char *name = arguments->operands[0];
    hats_stage_name parts;
    hats_error error;
    if (!hats_stage_name_parse(name, &parts, &error)) {
        return hats_complain(&error);
    }
    if (!hats_vendor_remove(&parts, &error)) {
        hats_error_in_file(&error, name);
        return hats_complain(&error);
    }
    hats_print_line("Removed %s", name);
    return 0;
}
