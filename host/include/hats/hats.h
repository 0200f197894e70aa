/* libhats: verify evidence as `hats verify` does.
 *
 *     const hats_argument key = {"key", "acme.pub.json"};
 *     const hats_request request = {
 *         .size = sizeof request, .logical_time = now_ms, .arguments = &key, .argument_count = 1};
 *     hats_result *result = hats_verify("bundle.json", &request);
 *     const int32_t exit_code = hats_result_exit_code(result);
 *     if (hats_result_problem(result) != NULL) {
 *         fprintf(stderr, "%s\n", hats_result_problem(result)->message);
 *     }
 *     hats_result_free(result);
 *
 * Each object is released by its own function, which accepts NULL; an accessor does not. What an
 * accessor returns lasts as long as its object. Threads may share a context, a pipeline and an
 * input. */
#ifndef HATS_HATS_H
#define HATS_HATS_H

#include <hats/plugin.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HATS_API __attribute__((visibility("default")))

enum {
    HATS_EXIT_VERIFIED = 0,
    HATS_EXIT_REJECTED = 1,
    HATS_EXIT_ERROR = 2,
    HATS_EXIT_PARTIAL = 3,
    HATS_EXIT_FAULT = 4,
};

/* Why a call failed. The message may quote input, so escape it before showing it.
 * A caller that does not ask why may pass NULL for one. */
typedef struct hats_problem {
    int32_t exit_code; /* HATS_EXIT_ERROR or HATS_EXIT_FAULT */
    char message[1024];
} hats_problem;

HATS_API const char *hats_version(void);

/* Directories of this installation, found from where the library lies. */
enum {
    HATS_PLUGIN_DIRECTORY,
    HATS_PRIVATE_DIRECTORY,
    HATS_CONF_DIRECTORY,
    HATS_DATA_DIRECTORY
};
HATS_API const char *hats_directory(uint32_t which);

/* ---- Pipelines ---- */

typedef struct hats_pipeline hats_pipeline;

typedef struct hats_stage_info {
    uint32_t size;
    uint32_t role; /* a HATS_ROLE_ */
    const hats_plugin *plugin;
    const char *path;              /* of the shared object */
    const hats_value *settings;    /* a map */
    bool is_shipped;               /* it lies in this installation's plugin directory */
    bool is_isolated;              /* it runs in a worker process, and `plugin` stands in for it */
    bool is_foreign_core;          /* a reader, check or frame that is not shipped */
    uint32_t seconds;              /* if it is isolated: the most for any one call */
    uint32_t megabytes;            /* if it is isolated: the most memory, in MiB */
    const char *vendor;            /* NULL unless it comes from a vendor's bundle */
    const char *const *certifiers; /* of a vendor's stage; ends with NULL, and is never NULL */
    /* Since 1.1: NULL, or why it is revoked. See hats_pipeline_load_with_revoked. */
    const char *revocation;
    /* Since 1.1: the fields that it lists and nothing provides, for which a plugin of a later ABI
     * than 1.0 is refused. Ends with NULL, and is never NULL. */
    const char *const *unprovided_fields;
} hats_stage_info;

/* Reads a pipeline file and loads its plugins. A bare word, such as "default" or "h33", names one
 * of this installation's, and so does "conf/default.yaml" unless that file exists. NULL on failure.
 */
HATS_API hats_pipeline *hats_pipeline_load(const char *path, hats_problem *problem);

/* The same from text; messages and relative paths go by `path`, which need not exist. */
HATS_API hats_pipeline *hats_pipeline_load_text(const char *path, const uint8_t *text, size_t size,
                                                hats_problem *problem);

/* For repeating an old run: the same, but a revoked plugin loads if its SHA-256 is one of the
 * `count` `hashes` of 32 bytes. Each result of such a pipeline says so under `not_checked`. */
HATS_API hats_pipeline *hats_pipeline_load_with_revoked(const char *path, const uint8_t *text,
                                                        size_t size, const uint8_t *hashes,
                                                        size_t count, hats_problem *problem);
HATS_API void hats_pipeline_free(hats_pipeline *pipeline);

HATS_API const char *hats_pipeline_path(const hats_pipeline *pipeline);
HATS_API const uint8_t *hats_pipeline_text(const hats_pipeline *pipeline, size_t *size);
HATS_API const uint8_t *hats_pipeline_digest(const hats_pipeline *pipeline); /* 32 bytes */

/* The stages in running order; NULL past the last. */
HATS_API const hats_stage_info *hats_pipeline_stage(const hats_pipeline *pipeline, size_t index);

/* "reader", "check", "frame" or "extension". */
HATS_API const char *hats_role_name(uint32_t role);

/* The SHA-256 of a stage's shared object. */
HATS_API bool hats_pipeline_stage_sha256(const hats_pipeline *pipeline, size_t index,
                                         uint8_t sha256[32], hats_problem *problem);

/* ---- What stages declare. With no `pipeline` these search all that this build ships. ---- */

/* False past the last. */
HATS_API bool hats_declaration_at(const hats_pipeline *pipeline, size_t index,
                                  hats_declaration *declaration);
/* The first option that has this name, or any if that is NULL, and all of `flags`; or NULL. */
HATS_API const hats_parameter *hats_find_option(const hats_pipeline *pipeline, const char *name,
                                                uint32_t flags);
/* The explanation of a finding's code, in either case of letters; or NULL. */
HATS_API const hats_code *hats_find_code(const hats_pipeline *pipeline, const char *code);

/* ---- Plugins on their own ---- */

typedef struct hats_plugin_info {
    uint32_t size;
    const hats_plugin *plugin; /* to read: call none of its functions */
    const char *path;
    uint8_t sha256[32];
    bool is_shipped;
    const char *revocation; /* since 1.1: why no pipeline may have it, or NULL */
} hats_plugin_info;

/* Reads a plugin's descriptor. `path` may also be the name of a shipped or a vendor's stage.
 * The code of a plugin that is not shipped runs only in a worker process. NULL on failure. */
HATS_API hats_plugin_info *hats_plugin_inspect(const char *path, hats_problem *problem);
HATS_API void hats_plugin_info_free(hats_plugin_info *info);

/* ---- Inputs ---- */

typedef struct hats_input hats_input;

/* Opens a file or directory; "-" is standard input. A pipe is copied to an unlinked file in TMPDIR,
 * because readers look ahead. NULL on failure. */
HATS_API hats_input *hats_input_open(const char *path, hats_problem *problem);

/* Takes over `fd`, also on failure. Messages call it `name`. */
HATS_API hats_input *hats_input_adopt(int fd, const char *name, hats_problem *problem);
HATS_API void hats_input_close(hats_input *input);

HATS_API const char *hats_input_name(const hats_input *input);

/* A descriptor for pread or openat, which stays the input's; -1 for a folder in a ZIP file. */
HATS_API int hats_input_fd(const hats_input *input);

/* ---- Runs ---- */

/* An option for the stages, such as {"key", "acme.pub.json"}. A switch has a NULL value. */
typedef struct hats_argument {
    const char *name;
    const char *value;
} hats_argument;

enum {
    /* Leaves out the extensions that judge the signer, unless an argument says whom to trust. */
    HATS_RUN_TRUST_OPTIONAL = 1,
};

/* Bytes that stand in for the file of this name, whether that is the input, the value of an option
 * or a file that goes with the input. No directory can be given this way. */
typedef struct hats_memory_file {
    const char *name;
    const uint8_t *data; /* they must not change during the call */
    size_t size;
} hats_memory_file;

/* Zero is the default for every member after `logical_time`. */
typedef struct hats_request {
    uint32_t size;
    uint32_t flags;
    int64_t logical_time; /* milliseconds since the Unix epoch */
    const hats_argument *arguments;
    size_t argument_count;

    /* These three change the speed and never the result. */
    uint32_t jobs;       /* threads; by default the cores that the process may use */
    uint32_t batch_size; /* records in a batch */
    const char *cpu;     /* "portable", "avx2" or "avx512"; by default as HATS_CPU allows */

    /* Told now and then how much of the input has been read, on the thread that called hats_run. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *progress_context;

    /* From 1 to 255: isolated stages find memory filled as by mallopt(M_PERTURB, heap_fill). It
     * changes the result only of a stage that reads memory which it has not set. */
    uint32_t heap_fill;

    /* A directory under which absolute paths are looked up: those in the pipeline's settings, and
     * those that one file gives for another. */
    const char *settings_root;

    /* Since 1.1. */
    const hats_memory_file *files;
    size_t file_count;
    /* For hats_verify: the stages to run, in place of those for the input's kind. */
    const hats_pipeline *pipeline;
    /* The most bytes that an input may unpack to; by default 32 MiB more than 20 times its size. */
    uint64_t max_unpacked;
} hats_request;

/* Since 1.1: reads a time or a date, spelt as for `--at`, into milliseconds since the Unix epoch.
 */
HATS_API bool hats_time_from_text(const char *text, int64_t *milliseconds, hats_problem *problem);

typedef struct hats_result hats_result;

/* Runs fresh instances of the stages on the input as it is; most callers want hats_verify.
 * It never returns NULL: what goes wrong, running out of memory
 * included, is a result with the status HATS_STATUS_ERROR. The pipeline must outlive the result. */
HATS_API hats_result *hats_run(const hats_pipeline *pipeline, const hats_input *input,
                               const hats_request *request);

/* A result for a problem that came before any run, so that it can be reported like one. */
HATS_API hats_result *hats_result_of_problem(const hats_problem *problem);
HATS_API void hats_result_free(hats_result *result);

HATS_API uint32_t hats_result_status(const hats_result *result); /* a HATS_STATUS_ */
HATS_API int32_t hats_result_exit_code(const hats_result *result);
HATS_API const char *hats_status_name(uint32_t status);

/* NULL unless the status is HATS_STATUS_ERROR. */
HATS_API const hats_problem *hats_result_problem(const hats_result *result);

/* The whole result as one line of JSON in ASCII, for the caller to free(); NULL if memory runs out.
 */
HATS_API char *hats_result_json(const hats_result *result);

/* The same with only what a row of a report needs, which is quicker to make: `status`, `exit_code`,
 * `error`, `nodes_total`, `proof_profile`, `bundle_id`, `content_hash`, `seal_status`,
 * `attributes`, `answers`, `failures`, `warnings`, `omitted`, `not_checked`, and `stages` without
 * the core that we ship. */
HATS_API char *hats_result_brief_json(const hats_result *result);

/* These are NULL if the status is HATS_STATUS_ERROR. Each hash has 32 bytes. */
HATS_API const uint8_t *hats_result_frame(const hats_result *result, size_t *size);
HATS_API const uint8_t *hats_result_frame_hash(const hats_result *result);
HATS_API const uint8_t *hats_result_run_digest(const hats_result *result);

/* The run digest that it would have if the first `count` stages had declared these versions. If
 * that is the digest of an earlier run, the two differ in nothing else. False for an error, and if
 * memory runs out. */
HATS_API bool hats_result_run_digest_with(const hats_result *result, const char *const *versions,
                                          size_t count, uint8_t digest[32]);

/* A file that a stage had from the host. */
typedef struct hats_file_info {
    uint32_t size;
    const char *stage;
    const char *parameter; /* the option or setting that named it; "" for the input's own files */
    const char *path;      /* as it was opened */
    const char *inside;    /* its name within the directory `path`, or "" */
    uint8_t sha256[32];
    hats_value contents; /* HATS_BYTES if it was read whole, and absent if it was streamed */
    uint32_t flags;      /* the HATS_PARAMETER_ flags of `parameter` */
} hats_file_info;

/* NULL past the last. */
HATS_API const hats_file_info *hats_result_file(const hats_result *result, size_t index);

/* The findings in the order of a report, warnings among them; NULL past the last. It has the first
 * 1,000 of each code. `*stage`, if asked for, is the id of the stage that made the finding. */
HATS_API const hats_finding *hats_result_finding(const hats_result *result, size_t index,
                                                 const char **stage);
/* A fact of the frame or else of the reader, such as "nodes_total". Never NULL: see HATS_ABSENT. */
HATS_API const hats_value *hats_result_fact(const hats_result *result, const char *name);
/* The pipeline that was chosen, or NULL if it did not come to that. */
HATS_API const hats_pipeline *hats_result_pipeline(const hats_result *result);

/* Where two runs of one pipeline first part ways. */
typedef struct hats_difference {
    const char *stage; /* NULL if it is the input itself that differs */
    const char *kind;  /* of the record; NULL if no one record can be named */
    uint64_t id;       /* of the record, or HATS_NO_ID */
} hats_difference;

/* False if the two have the same run digest, or if either is an error. */
HATS_API bool hats_result_difference(const hats_result *a, const hats_result *b,
                                     hats_difference *difference);

/* ---- Verifying ---- */

/* What `hats seal` adds to a log's name to name its bundle. */
#define HATS_BUNDLE_SUFFIX ".hats.json"

/* Does all that `hats verify` does for one input: a file, "-" for standard input, or a directory
 * that is itself evidence. In an export that is FILE.zip/FOLDER, or FILE.zip if alone. It unpacks
 * gzip and Zstandard, tells the kind of evidence, adds the stages that options ask for, and finds a
 * bundle's log in a directory, its seed beside it, or a log's bundle. An input in memory has its
 * seed or bundle looked for in memory alone.
 * Never NULL: what goes wrong is a result with the status HATS_STATUS_ERROR. The result refers to
 * nothing of the caller's but `request->pipeline`. */
HATS_API hats_result *hats_verify(const char *path, const hats_request *request);

/* These three are for a result of the functions in this section. */
/* The name of the evidence that was read, which for a log is its bundle; NULL if none was. */
HATS_API const char *hats_result_input(const hats_result *result);
/* The log that was read, if it was found by name rather than given as an option; or NULL. */
HATS_API const char *hats_result_found_log(const hats_result *result);
/* The options that the stages had, with the files that were found; NULL past the last. */
HATS_API const hats_argument *hats_result_argument(const hats_result *result, size_t index);

/* A context keeps the stages loaded from one input to the next. It must outlive its results. */
typedef struct hats_context hats_context;
HATS_API hats_context *hats_context_new(hats_problem *problem); /* NULL on failure */
HATS_API void hats_context_free(hats_context *context);
/* The same as hats_verify. */
HATS_API hats_result *hats_context_verify(hats_context *context, const char *path,
                                          const hats_request *request);

/* Its steps, for a caller that runs one input several times. False or NULL is failure.
 * 1. Finds slips in the options: a key's id for its file, or one pipe for two files. */
HATS_API bool hats_request_check(const hats_request *request, hats_problem *problem);
/* 2. Opens and unpacks the evidence that `path` stands for. */
HATS_API hats_input *hats_context_open(hats_context *context, const char *path,
                                       const hats_request *request, hats_problem *problem);
/* 3. Chooses the pipeline, which stays the context's. */
HATS_API const hats_pipeline *hats_context_choose(hats_context *context, const hats_input *input,
                                                  const hats_request *request,
                                                  hats_problem *problem);
/* 4. Finds the files that go with the input, and runs. Never NULL. */
HATS_API hats_result *hats_verify_input(const hats_pipeline *pipeline, const hats_input *input,
                                        const hats_request *request);

/* Opens and unpacks the very file that is named. NULL on failure. */
HATS_API hats_input *hats_input_open_unpacked(const char *path, const hats_request *request,
                                              hats_problem *problem);
/* The path, for the caller to free(), of the log in `directory` that the bundle is named after.
 * a/b/x.log.hats.json is looked for as a/b/x.log, b/x.log and x.log, each also packed, up to the
 * first whose folder is there. One that lies beside the bundle comes first. NULL on failure. */
HATS_API char *hats_log_of_bundle(const char *directory, const char *bundle, hats_problem *problem);

/* A kind of evidence, from the files of the directory kinds/ beside the shipped pipelines. */
typedef struct hats_kind {
    uint32_t size;
    const char *name; /* such as "a HATS bundle" */
    const char *pipeline;
    const char
        *directory_has; /* for a directory, a pattern that matches something in it; or NULL */
    const char *const
        *parts;        /* patterns for the JSON files that its reader reads; ends with NULL */
    bool is_bundle;    /* such a file stands alone, whatever directory it lies in */
    bool only_advises; /* its reader refuses it, and says what to give instead */
    bool stands_alone; /* such a directory is one input, and nothing in it is another */
} hats_kind;

/* NULL past the last. */
HATS_API const hats_kind *hats_context_kind(const hats_context *context, size_t index);
/* `fd` is a directory or a seekable file, called `name`. `*kind` is NULL if none fits. It fails if
 * two do: whoever made such a file could pick the verifier's view of it. */
HATS_API bool hats_context_recognise(const hats_context *context, int fd, const char *name,
                                     const hats_kind **kind, hats_problem *problem);

/* Those two know only the shipped kinds. A file that fits none is also held against the kinds in
 * $HATS_HOME when its pipeline is chosen. This finds the mistakes in such a kind file. */
HATS_API bool hats_kind_file_check(const char *path, hats_problem *problem);
/* One of the kinds in $HATS_HOME; NULL past the last. `*pipeline` is its pipeline, which stays the
 * context's, or NULL if that does not load. */
HATS_API const hats_kind *hats_context_added_kind(hats_context *context, size_t index,
                                                  const hats_pipeline **pipeline);

#ifdef __cplusplus
}
#endif

#endif
