#include "cli/output.h"

#include "writer/info.h"
#include "json/access.h"

#include <inttypes.h>

HATS_MODULE_EXPORT hats_command_main hats_trail_info_main;

static void print_text(const json_t *info) {
    static const struct {
        const char *label;
        const char *member;
    } names[] = {
        {"Name", "name"},     {"Trail id", "trail_id"}, {"Tenant", "tenant"},
        {"Origin", "origin"}, {"Key id", "key_id"},     {"Log key", "log_key"},
    };
    for (size_t i = 0; i < HATS_COUNT(names); i++) {
        hats_print_line("%-10s%s", names[i].label, hats_member_text(info, names[i].member));
    }
    const char *closed = hats_member_text(info, "last_closed");
    hats_print_line("Segments  %" PRId64 "%s%s", hats_member_number(info, "segments"),
                    closed[0] != '\0' ? ", the last closed at " : "", closed);
    hats_print_line("Entries   %" PRId64, hats_member_number(info, "entries"));
    if (json_is_true(json_object_get(info, "running"))) {
        hats_print_line("Recorder  running as process %" PRId64 ", %" PRId64 " bytes behind",
                        hats_member_number(info, "pid"), hats_member_number(info, "behind_bytes"));
    } else {
        hats_print_line("Recorder  not running");
    }
    const json_t *alarms = json_object_get(info, "alarms");
    if (json_array_size(alarms) == 0) {
        hats_print_line("Alarms    none");
    }
    for (size_t i = 0; i < json_array_size(alarms); i++) {
        const json_t *alarm = json_array_get(alarms, i);
        hats_print_line("ALARM     %s, since %s: %s", hats_member_text(alarm, "name"),
                        hats_member_text(alarm, "since"), hats_member_text(alarm, "message"));
    }
}

int32_t hats_trail_info_main(const hats_arguments *arguments) {
    hats_error error;
    json_t *info = hats_trail_info(arguments->operands[0],
                                   hats_flag_given(arguments, "expect-running"), &error);
    if (info == NULL) {
        return hats_complain(&error);
    }
    int32_t exit_code = json_array_size(json_object_get(info, "alarms")) > 0 ? 1 : 0;
    if (!hats_flag_is(arguments, "format", "json")) {
        print_text(info);
    } else if (!hats_print_json(info, &error)) {
        exit_code = hats_complain(&error);
    }
    json_decref(info);
    return exit_code;
}
