/* Hands a request's arguments to the stages that declared them. */
#include "run.h"

#include "value.h"

#include "base/suggest.h"

static bool has_anchor(const hats_plugin *plugin, const hats_request *given_in) {
    for (const hats_parameter *option = plugin->options; option && option->name; option++) {
        if ((option->flags & HATS_PARAMETER_ANCHOR) != 0 &&
            (given_in == NULL || hats_times_given(given_in, option->name) > 0)) {
            return true;
        }
    }
    return false;
}

bool hats_may_skip(const hats_request *request, const hats_plugin *plugin) {
    return (request->flags & HATS_RUN_TRUST_OPTIONAL) != 0 && has_anchor(plugin, NULL) &&
           !has_anchor(plugin, request);
}

/* An option that nothing acts on would leave its user believing that something was checked. */
static bool check_taken(const hats_pipeline *pipeline, const hats_argument *argument,
                        hats_error *error) {
    hats_suggestion suggestion = {.typed = argument->name};
    for (size_t i = 0; i < pipeline->count; i++) {
        const hats_parameter *options = pipeline->slots[i].module.plugin->options;
        if (hats_find_parameter(options, argument->name) != NULL) {
            return true;
        }
        for (; options != NULL && options->name != NULL; options++) {
            hats_suggestion_offer(&suggestion, options->name);
        }
    }
    return hats_fail(error, "no stage of %s takes --%s, so it would check nothing; %s%s%s",
                     pipeline->path, argument->name,
                     suggestion.nearest != NULL ? "did you mean --"
                                                : "leave it out, or add the stage that takes it",
                     suggestion.nearest != NULL ? suggestion.nearest : "",
                     suggestion.nearest != NULL ? "?" : "");
}

static bool take_option(hats_running *run, const hats_parameter *option, hats_value *value,
                        hats_error *error) {
    const hats_request *request = &run->request;
    const bool repeats = (option->flags & HATS_PARAMETER_REPEATS) != 0;
    const size_t times = hats_times_given(request, option->name);
    if (times == 0) {
        return (option->flags & HATS_PARAMETER_REQUIRED) == 0 ||
               hats_fail(error, "this pipeline needs --%s", option->name);
    }
    if (times > 1 && !repeats && option->value_name != NULL) {
        return hats_fail(error, "--%s is given more than once; give it once", option->name);
    }
    hats_value *items = hats_arena_array(&run->arena, times, sizeof *items);
    if (items == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0, taken = 0; i < request->argument_count; i++) {
        const hats_argument *argument = &request->arguments[i];
        if (strcmp(argument->name, option->name) != 0) {
            continue;
        }
        if ((argument->value != NULL) != (option->value_name != NULL)) {
            return hats_fail(error, "--%s %s value", option->name,
                             argument->value ? "takes no" : "needs a");
        }
        items[taken++] =
            argument->value != NULL ? hats_make_text(argument->value) : hats_make_bool(true);
    }
    *value = repeats && option->value_name != NULL ? hats_make_list(items, times) : items[0];
    return true;
}

static bool take_options(hats_running *run, size_t slot, hats_error *error) {
    const hats_parameter *options = run->pipeline->slots[slot].module.plugin->options;
    size_t count = 0;
    while (options != NULL && options[count].name != NULL) {
        count++;
    }
    hats_member *members = hats_arena_array(&run->arena, count, sizeof *members);
    bool ok = members != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        members[i].name = options[i].name;
        ok = take_option(run, &options[i], &members[i].value, error);
    }
    run->options[slot] = hats_make_map(members, count);
    return ok;
}

bool hats_take_arguments(hats_running *run, hats_error *error) {
    const hats_request *request = &run->request;
    for (size_t i = 0; i < request->argument_count; i++) {
        if (!check_taken(run->pipeline, &request->arguments[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < run->pipeline->count; i++) {
        const hats_slot *slot = &run->pipeline->slots[i];
        if (!take_options(run, i, error)) {
            return false;
        }
        if (slot->info.role == HATS_ROLE_EXTENSION) {
            run->result->outcomes[i].is_skipped = hats_may_skip(request, slot->module.plugin);
            run->result->trust_checked |=
                slot->module.is_shipped && has_anchor(slot->module.plugin, request);
        }
    }
    return true;
}
