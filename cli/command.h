/* A command as a table: its parser, --help, manual page and completions are all made from it.
 * A feature defines `const hats_command hats_command_NAME`, and lists it with hats_commands in its
 * CMakeLists.txt. */
#ifndef HATS_CLI_COMMAND_H
#define HATS_CLI_COMMAND_H

#include "base/error.h"

#include <hats/hats.h>

enum {
    HATS_FLAG_REPEATS = 1,
    HATS_FLAG_REQUIRED = 2,
    HATS_FLAG_FOR_STAGES = 4, /* handed to the pipeline's stages */
    HATS_FLAG_INPUT_FILE = 8, /* names a file that is read, and which may be a pipe */
};

/* Lists of flags end with an empty row. One that has only `more` or `made` stands for another list.
 */
typedef struct hats_flag {
    const char *name;       /* without the dashes */
    const char *value_name; /* NULL for a switch; "a|b" admits only those words */
    const char *help;
    uint32_t traits;
    char letter; /* its short form, or 0 */
    const struct hats_flag *more;
    const struct hats_flag *(*made)(void);

    /* Set if it names a file that takes the place of standard output; see redirect.h. */
    const struct hats_redirection *redirects;
} hats_flag;

/* The flags and operands of one command line. Flags may follow operands, and "--" ends them. */
typedef struct {
    const struct hats_command *command;
    const char *name;     /* "hats journal init", for messages */
    hats_argument *flags; /* in the order given, by their long names; it has room for one more */
    size_t flag_count;
    const char **operands;
    size_t operand_count;
    hats_pipeline *pipeline; /* loaded, if the command takes --pipeline and it was given */
} hats_arguments;

#define HATS_ANY_NUMBER SIZE_MAX

/* Returns the exit code. */
typedef int32_t hats_command_main(const hats_arguments *arguments);

typedef struct hats_command {
    const char *name;
    const char *summary;  /* one line, without a full stop */
    const char *operands; /* such as "BUNDLE LOG"; may be NULL */
    size_t min_operands;
    size_t max_operands;
    const char *description; /* paragraphs, parted by an empty line and wrapped when shown */
    const hats_flag *flags;
    const char *const *examples; /* command lines, ending with NULL */

    /* One of: a function; the name of one in a module; a program; subcommands, ending with NULL.
     * A module is MODULE.so in the private directory, and keeps heavy libraries out of start-up.
     * A program is there too, and keeps network code out of hats. It takes the place of this
     * process, with the command as its subcommand; in its own copy of the table it sets `run`. */
    hats_command_main *run;
    const char *module;
    const char *symbol;
    const char *program;
    const struct hats_command *const *subcommands;

    /* Reports bad usage in the format that was asked for, and returns the exit code; may be NULL.
     */
    int32_t (*show_error)(const hats_arguments *arguments, const hats_error *error);
} hats_command;

/* Marks a module's function for export. */
#define HATS_MODULE_EXPORT __attribute__((visibility("default")))

/* The value of a flag, or NULL. For one that repeats, walk `flags`. */
const char *hats_flag_value(const hats_arguments *arguments, const char *name);
bool hats_flag_given(const hats_arguments *arguments, const char *name);
bool hats_flag_is(const hats_arguments *arguments, const char *name, const char *value);

/* A whole number from `least` to `most`. `*number` is left alone if the flag was not given. */
HATS_MUST_USE bool hats_flag_number(const hats_arguments *arguments, const char *name,
                                    uint64_t least, uint64_t most, uint64_t *number,
                                    hats_error *error);

/* Bytes, or a number followed by K, M, G or T. `*size` is left alone if the flag was not given. */
HATS_MUST_USE bool hats_flag_size(const hats_arguments *arguments, const char *name, uint64_t *size,
                                  hats_error *error);

/* RFC 3339, ISO 8601's basic form, a bare date or "now"; the present if the flag was not given. */
HATS_MUST_USE bool hats_flag_time(const hats_arguments *arguments, const char *name,
                                  int64_t *milliseconds, hats_error *error);

/* --jobs, or by default the cores that the process may use. */
HATS_MUST_USE bool hats_flag_jobs(const hats_arguments *arguments, uint32_t *jobs,
                                  hats_error *error);

/* A function of a module, which stays loaded. NULL on failure. */
typedef void hats_any_function(void);
HATS_MUST_USE hats_any_function *hats_module_function(const char *module, const char *symbol,
                                                      hats_error *error);

#endif
