/* hats matrix rebuild. */
#include "command.h"

#include "base/file.h"
#include "base/number.h"
#include "base/same_file.h"
#include "cli/output_file.h"
#include "cli/session.h"
#include "compress/magic.h"
#include "result/members.h"
#include "result/view.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    NANOS_PER_MILLISECOND = 1000000
};

/* Matrix's clock has nanoseconds, and hats_flag_time keeps only three digits of a fraction. */
static bool read_clock(const hats_arguments *arguments, int64_t *now, hats_error *error) {
    const char *given = hats_flag_value(arguments, "at");
    char rounded[64] = "";
    int64_t finer = 0;
    hats_argument flag = {"at", given};
    const char *point =
        given != NULL && strlen(given) < sizeof rounded ? strpbrk(given, ".,") : NULL;
    if (point != NULL) {
        flag.value = memcpy(rounded, given, strlen(given) + 1);
        char *digits = rounded + (point - given) + 1;
        const size_t count = strspn(digits, "0123456789");
        hats_bytes fraction = hats_bytes_of(digits);
        finer = (int64_t)hats_take_fraction(&fraction, 9) % NANOS_PER_MILLISECOND;
        if (count > 3) {
            memset(digits + 3, '0', count - 3);
        }
    }
    hats_arguments only_time = *arguments;
    only_time.flags = &flag;
    only_time.flag_count = given != NULL;
    int64_t milliseconds;
    return hats_flag_time(&only_time, "at", &milliseconds, error) &&
           ((!__builtin_mul_overflow(milliseconds, NANOS_PER_MILLISECOND, now) &&
             !__builtin_add_overflow(*now, finer, now)) ||
            hats_fail(error, "--at must lie in the years 1678 to 2261, as Matrix's clock does"));
}

static bool spares_input(const hats_input *input, const char *out, hats_error *error) {
    struct stat store, place;
    hats_buffer directory = {0};
    hats_path_append_directory(&directory, out);
    hats_buffer_append_text(&directory, ".");
    const bool is_known = fstat(hats_input_fd(input), &store) == 0;
    /* The descriptor of a packed dump is that of its unpacked copy. */
    bool harms = stat(out, &place) == 0 && ((is_known && hats_is_same_file(&store, &place)) ||
                                            hats_path_is_file(hats_input_name(input), &place));
    if (is_known && stat(hats_buffer_text(&directory), &place) == 0) {
        harms |= hats_is_same_file(&store, &place) ||
                 (fstatat(hats_input_fd(input), "store", &store, 0) == 0 &&
                  hats_is_same_file(&store, &place));
    }
    const bool failed = directory.failed;
    hats_buffer_free(&directory);
    return (!failed || hats_out_of_memory(error)) &&
           (!harms || hats_fail(error, "--out %s would change the store; name another place", out));
}

static bool is_dump(hats_bytes start) {
    return hats_bytes_start_with(start, "{\"k\":");
}

static const hats_output_kind dump_output = {"a dump", is_dump};

/* The dump is renamed into place, which would replace a link or a device itself, and with its name
 * forgotten, an archive. */
static bool may_replace(const char *out, hats_error *error) {
    struct stat file;
    const bool exists = lstat(out, &file) == 0;
    if (strcmp(out, "-") == 0 || (exists && !S_ISREG(file.st_mode))) {
        return hats_fail(error, "--out %s is not a regular file; name one", out);
    }
    return !exists || hats_check_is_of_kind(out, &dump_output, error);
}

static bool is_snapshot(const hats_input *input) {
    uint8_t start[4];
    return pread(hats_input_fd(input), start, sizeof start, 0) == sizeof start &&
           hats_compression_of((hats_bytes){start, sizeof start}) == HATS_COMPRESSION_ZSTD;
}

/* Leaves of the result's failures those that bear on the roots, and gives the exit code. */
static int32_t judge(json_t *failures) {
    int32_t exit_code = HATS_EXIT_VERIFIED;
    for (size_t i = json_array_size(failures); i-- > 0;) {
        const hats_finding_view finding = hats_finding_at(failures, i);
        if (hats_bytes_is(finding.code, "MATRIX_ROOTS_ONLY")) {
            json_array_remove(failures, i);
        } else if (finding.is_failure) {
            exit_code = HATS_EXIT_REJECTED;
        } else if (exit_code == HATS_EXIT_VERIFIED) {
            exit_code = HATS_EXIT_PARTIAL;
        }
    }
    return exit_code;
}

static void print_store(json_t *store) {
    const char *name;
    const json_t *value;
    json_object_foreach(store, name, value) {
        if (json_is_integer(value)) {
            hats_print_line("%-16s %" JSON_INTEGER_FORMAT, name, json_integer_value(value));
        } else if (json_is_boolean(value)) {
            hats_print_line("%-16s %s", name, json_is_true(value) ? "true" : "false");
        } else if (json_is_string(value) || strcmp(name, "name") != 0) {
            hats_print_line("%-16s %s", name,
                            json_is_string(value) ? json_string_value(value) : "none");
        }
    }
}

/* One store's members stand at the top; those of several are listed under `stores`. */
static bool print_json(const json_t *result, json_t *stores, hats_error *error) {
    bool match = true;
    for (size_t i = 0; i < json_array_size(stores); i++) {
        match = match && json_is_true(json_object_get(json_array_get(stores, i), "match"));
    }
    json_t *out = json_array_size(stores) == 1
                      ? json_incref(json_array_get(stores, 0))
                      : json_pack("{s:b,s:O}", "match", match, "stores", stores);
    const bool is_whole =
        json_object_set(out, HATS_RESULT_FAILURES, hats_result_view_of(result).failures) == 0 &&
        json_object_set(out, HATS_RESULT_WARNINGS, hats_result_view_of(result).warnings) == 0;
    const bool ok = hats_print_json(is_whole ? out : NULL, error);
    json_decref(out);
    return ok;
}

static bool write_dump(hats_matrix_dump_job *job, const json_t *stores, hats_error *error) {
    if (json_array_size(stores) > 1) {
        return hats_fail(error, "--out writes one store, and the archive has %zu; unpack one",
                         json_array_size(stores));
    }
    job->post = json_string_value(json_object_get(json_array_get(stores, 0), "post"));
    if (job->post == NULL) {
        hats_note("%s was not written", job->out);
        return true;
    }
    hats_matrix_dump_writer *writer =
        (hats_matrix_dump_writer *)hats_module_function("matrix", "hats_matrix_write_dump", error);
    return writer != NULL && writer(job, error);
}

static bool conclude(const hats_arguments *arguments, hats_matrix_dump_job *job,
                     const json_t *result, int32_t *exit_code, hats_error *error) {
    const char *path = arguments->operands[0];
    json_t *stores = json_object_get(result, "stores");
    *exit_code = judge(hats_result_view_of(result).failures);
    hats_matrix_show_findings(path, "warning: ", hats_result_view_of(result).warnings);
    hats_matrix_show_findings(path, "", hats_result_view_of(result).failures);
    if (job->out != NULL && !write_dump(job, stores, error)) {
        return false;
    }
    if (hats_flag_is(arguments, "format", "json")) {
        return print_json(result, stores, error);
    }
    for (size_t i = 0; i < json_array_size(stores); i++) {
        print_store(json_array_get(stores, i));
    }
    return true;
}

int32_t hats_matrix_rebuild(const hats_arguments *arguments) {
    hats_matrix_dump_job job = {.out = hats_flag_value(arguments, "out")};
    hats_error error;
    if (!read_clock(arguments, &job.now, &error) || !hats_flag_jobs(arguments, &job.jobs, &error)) {
        return hats_complain(&error);
    }
    hats_input *input = hats_open_operand(arguments, arguments->operands[0], &error);
    json_t *result = NULL;
    if (input != NULL && (job.out == NULL ||
                          (spares_input(input, job.out, &error) && may_replace(job.out, &error)))) {
        job.store = input;
        job.is_snapshot = is_snapshot(input);
        result = hats_matrix_run_pipeline(job.is_snapshot ? "matrix-snapshot-roots"
                                                          : "matrix-store-roots",
                                          input, (hats_request){.jobs = job.jobs}, &error);
    }
    int32_t exit_code = HATS_EXIT_FAULT;
    const bool ok = result != NULL && conclude(arguments, &job, result, &exit_code, &error);
    json_decref(result);
    hats_input_close(input);
    return ok ? exit_code : hats_complain(&error);
}
