/* libhats: load a pipeline once, then run it on evidence.
 *
 *     hats_problem problem;
 *     hats_pipeline *pipeline = hats_pipeline_load("default", &problem);
 *     hats_input *input = hats_input_open("bundle.json", &problem);
 *     hats_request request = {.size = sizeof request, .logical_time = now_ms};
 *     hats_result *result = hats_run(pipeline, input, &request);
 *     bool verified = hats_result_status(result) == HATS_STATUS_VERIFIED;
 *
 * Each object is released by its own function, which accepts NULL. What an accessor returns lasts
 * as long as its object. A pipeline and an input do not change once made, so threads may share
 * them. */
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

/* Why a call failed. The message may quote input, so escape it before showing it. */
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
} hats_stage_info;

/* Reads a pipeline file and loads its plugins. A bare word, such as "default" or "h33", names one
 * of this installation's. NULL on failure. */
HATS_API hats_pipeline *hats_pipeline_load(const char *path, hats_problem *problem);

/* The same from text; messages and relative paths go by `path`, which need not exist. */
HATS_API hats_pipeline *hats_pipeline_load_text(const char *path, const uint8_t *text, size_t size,
                                                hats_problem *problem);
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

/* ---- Plugins on their own ---- */

typedef struct hats_plugin_info {
    uint32_t size;
    const hats_plugin *plugin; /* to read: call none of its functions */
    const char *path;
    uint8_t sha256[32];
    bool is_shipped;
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

/* A descriptor for pread or openat, which stays the input's. */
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

    /* A directory under which the absolute paths in the pipeline's settings are looked up. */
    const char *settings_root;
} hats_request;

typedef struct hats_result hats_result;

/* Runs fresh instances of the stages. It never returns NULL: what goes wrong, running out of memory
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

/* The same with only `status`, `exit_code`, `error`, `nodes_total`, `failures`, `warnings` and
 * `not_checked`, which is much quicker to make. */
HATS_API char *hats_result_brief_json(const hats_result *result);

/* These are NULL if the status is HATS_STATUS_ERROR. Each hash has 32 bytes. */
HATS_API const uint8_t *hats_result_frame(const hats_result *result, size_t *size);
HATS_API const uint8_t *hats_result_frame_hash(const hats_result *result);
HATS_API const uint8_t *hats_result_run_digest(const hats_result *result);

/* A file that a stage had from the host. */
typedef struct hats_file_info {
    uint32_t size;
    const char *stage;
    const char *parameter; /* the option or setting that named it; "" for the input's own files */
    const char *path;      /* as it was opened */
    const char *inside;    /* its name within the directory `path`, or "" */
    uint8_t sha256[32];
    hats_value contents; /* HATS_BYTES if it was read whole, and absent if it was streamed */
} hats_file_info;

/* NULL past the last. */
HATS_API const hats_file_info *hats_result_file(const hats_result *result, size_t index);

/* Where two runs of one pipeline first part ways. */
typedef struct hats_difference {
    const char *stage; /* NULL if it is the input itself that differs */
    const char *kind;  /* of the record; NULL if no one record can be named */
    uint64_t id;       /* of the record, or HATS_NO_ID */
} hats_difference;

/* False if the two have the same run digest, or if either is an error. */
HATS_API bool hats_result_difference(const hats_result *a, const hats_result *b,
                                     hats_difference *difference);

#ifdef __cplusplus
}
#endif

#endif
