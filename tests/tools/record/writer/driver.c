/* Drives a writer on the trail argv[1], on the machine of machine.h. Each line of standard input is
 * a JSON array that names a command, and gets one line of JSON in reply: see writing.py in support.
 */
#include "machine.h"

#include "base/file.h"
#include "base/hex.h"
#include "tools/record/writer/heads.h"
#include "tools/record/writer/status.h"
#include "tools/record/writer/writer.h"
#include "json/access.h"

#include <stdio.h>
#include <stdlib.h>

static const char *directory;
static hats_trail_writer *writer;
static hats_trail_heads *heads;
static hats_error error;
static const json_t *words;

static int64_t number_at(size_t index) {
    return json_integer_value(json_array_get(words, index));
}

static const char *text_at(size_t index) {
    return json_string_value(json_array_get(words, index));
}

static json_t *done(bool ok) {
    return ok ? json_true() : NULL;
}

static hats_bytes watching(void *context) {
    (void)context;
    return hats_bytes_of("{\"event\":\"watching\",\"patterns\":[]}");
}

static json_t *run_open(void) {
    const hats_writer_options options = {
        .segment_ms = number_at(1), .watching = watching, .passphrase = hats_bytes_of(text_at(2))};
    writer = hats_writer_open(directory, &options, &error);
    return done(writer != NULL);
}

static hats_bytes member(const json_t *object, const char *name) {
    return hats_string_bytes(json_object_get(object, name));
}

/* The text may come from a file, and the step may be repeated, with a flush each time. */
static json_t *run_add(void) {
    const json_t *given = json_array_get(words, 1);
    json_t *listed = json_object_get(given, "marks");
    hats_writer_mark *marks = calloc(json_object_size(listed) + 1, sizeof *marks);
    if (marks == NULL) {
        abort();
    }
    hats_writer_step step = {.source = member(given, "source"),
                             .event = member(given, "event"),
                             .loss = member(given, "loss"),
                             .text = member(given, "text"),
                             .ends_line = json_is_true(json_object_get(given, "ends_line")),
                             .marks = marks};
    const char *key = NULL;
    json_t *value = NULL;
    hats_buffer file = {0};
    bool ok = true, is_durable = false;
    json_object_foreach(listed, key, value) {
        marks[step.mark_count++] = (hats_writer_mark){hats_bytes_of(key), hats_string_bytes(value)};
    }
    if (member(given, "file").size > 0) {
        ok = hats_file_read(hats_member_text(given, "file"), INT32_MAX, &file, &error);
        step.text = hats_buffer_bytes(&file);
    }
    for (int64_t i = 0; ok && i < number_at(2); i++) {
        ok = hats_writer_add(writer, &step, &error) &&
             (json_object_get(given, "flush") == NULL ||
              hats_writer_flush(writer, &is_durable, &error));
    }
    hats_buffer_free(&file);
    free(marks);
    return done(ok);
}

static bool list_mark(void *marks, hats_writer_mark mark, hats_error *cause) {
    return json_object_setn_new(marks, (const char *)mark.key.data, mark.key.size,
                                json_stringn((const char *)mark.value.data, mark.value.size)) ==
               0 ||
           hats_out_of_memory(cause);
}

static json_t *run_marks(void) {
    json_t *marks = json_object();
    if (!hats_writer_each_mark(writer, list_mark, marks, &error)) {
        json_decref(marks);
        return NULL;
    }
    return marks;
}

static json_t *run_clocks(void) {
    machine.wall += number_at(1);
    machine.steady += number_at(2);
    return json_integer(machine.wall);
}

/* Lets time pass, and ticks exactly when the writer asks for it. */
static json_t *run_idle(void) {
    for (int64_t left = number_at(1);;) {
        int32_t wait = 0;
        if (!hats_writer_tick(writer, &wait, &error)) {
            return NULL;
        }
        if (left == 0) {
            return json_integer(machine.wall);
        }
        const int64_t passed = wait < left ? wait : left;
        machine.wall += passed;
        machine.steady += passed;
        left -= passed;
    }
}

static json_t *run_flush(void) {
    bool is_durable = false;
    return hats_writer_flush(writer, &is_durable, &error) ? json_boolean(is_durable) : NULL;
}

static json_t *run_seal(void) {
    return done(hats_writer_seal(writer, &error));
}

static json_t *run_finish(void) {
    return done(hats_writer_finish(writer, &error));
}

static json_t *run_room(void) {
    return json_boolean(hats_writer_has_room(writer));
}

static json_t *run_alarm(void) {
    hats_writer_alarm(writer, text_at(1), text_at(2));
    return json_true();
}

static json_t *run_anchor_alarm(void) {
    hats_status status = {0};
    bool ok = hats_status_load(&status, directory, HATS_STATUS_OF_ANCHORS, &error);
    (void)hats_status_set_alarm(&status, text_at(1), text_at(2));
    ok = ok && hats_status_save(&status, directory, HATS_STATUS_OF_ANCHORS, &error);
    hats_status_free(&status);
    return done(ok);
}

static json_t *run_behind(void) {
    hats_writer_set_behind(writer, (uint64_t)number_at(1));
    return json_true();
}

static json_t *run_mishap(void) {
    machine.coming = (mishap)number_at(1);
    machine.calls_before = number_at(2);
    return json_true();
}

static json_t *run_costs(void) {
    return json_pack("{sI sI}", "calls", (json_int_t)machine.calls, "bytes",
                     (json_int_t)machine.bytes_written);
}

static json_t *head_of(const hats_range *tree) {
    uint8_t root[HATS_HASH_SIZE];
    hats_range_root(tree, root);
    return json_pack("[Is]", (json_int_t)tree->end, hats_hex32(root).text);
}

static json_t *run_head(void) {
    hats_range tree;
    return hats_heads_latest(heads, &tree, &error) ? head_of(&tree) : NULL;
}

/* The heads at two sizes, of which the second is made from the first and the range between. */
static json_t *run_between(void) {
    hats_range tree, added;
    if (!hats_heads_range(heads, 0, (uint64_t)number_at(1), &tree, &error) ||
        !hats_heads_range(heads, tree.end, (uint64_t)number_at(2), &added, &error)) {
        return NULL;
    }
    json_t *old = head_of(&tree);
    hats_range_join(&tree, &added);
    return json_pack("[oo]", old, head_of(&tree));
}

static json_t *run_command(void) {
    static const struct {
        const char *name;
        json_t *(*run)(void);
    } commands[] = {
        {"open", run_open},       {"add", run_add},       {"marks", run_marks},
        {"clocks", run_clocks},   {"idle", run_idle},     {"flush", run_flush},
        {"seal", run_seal},       {"finish", run_finish}, {"room", run_room},
        {"alarm", run_alarm},     {"behind", run_behind}, {"anchor_alarm", run_anchor_alarm},
        {"mishap", run_mishap},   {"costs", run_costs},   {"head", run_head},
        {"between", run_between},
    };
    for (size_t i = 0; i < HATS_COUNT(commands); i++) {
        if (strcmp(commands[i].name, text_at(0)) == 0) {
            return commands[i].run();
        }
    }
    abort();
}

int main(int argc, char **argv) {
    if (argc != 2 || (heads = hats_heads_open(argv[1], &error)) == NULL) {
        return 2;
    }
    directory = argv[1];
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        json_t *command = json_loads(line, JSON_ALLOW_NUL, NULL);
        words = command;
        json_t *answer = run_command();
        json_t *reply = answer != NULL ? json_pack("{so}", "answer", answer)
                                       : json_pack("{ss}", "error", error.message);
        (void)json_dumpf(reply, stdout, JSON_COMPACT);
        (void)puts("");
        (void)fflush(stdout);
        json_decref(reply);
        json_decref(command);
    }
    free(line);
    hats_writer_free(writer);
    hats_heads_close(heads);
    return 0;
}
