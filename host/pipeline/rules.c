#include "pipeline.h"

#include "descriptor.h"
#include "host/run/value.h"

static bool check_required_checks(const hats_pipeline *pipeline, const hats_yaml *root,
                                  hats_error *error) {
    const hats_plugin *reader = pipeline->slots[0].module.plugin;
    const hats_yaml *checks = hats_yaml_get(root, "checks");
    for (const char *const *id = reader->required_checks; id != NULL && *id != NULL; id++) {
        if (hats_pipeline_find(pipeline, HATS_ROLE_CHECK, *id) == NULL) {
            return hats_yaml_fail(error, checks != NULL ? checks : root,
                                  "the reader \"%s\" requires the check \"%s\", without which a "
                                  "forgery could pass; add it to \"checks\"",
                                  reader->id, *id);
        }
    }
    return true;
}

static bool check_required_frame(const hats_pipeline *pipeline, hats_error *error) {
    const hats_plugin *reader = pipeline->slots[0].module.plugin;
    return reader->required_frame == NULL ||
           hats_pipeline_find(pipeline, HATS_ROLE_FRAME, reader->required_frame) != NULL ||
           hats_yaml_fail(error, pipeline->slots[pipeline->frame].source,
                          "the reader \"%s\" requires the frame stage \"%s\"", reader->id,
                          reader->required_frame);
}

/* A frame speaks for checks that its own readers require. Behind another reader, it would vouch for
 * evidence that nothing has checked. */
static bool check_frame_knows_reader(const hats_pipeline *pipeline, hats_error *error) {
    const hats_slot *reader = &pipeline->slots[0];
    const hats_slot *frame = &pipeline->slots[pipeline->frame];
    const char *const *known = frame->module.plugin->readers;
    if (known == NULL || known[0] == NULL || hats_is_listed(known, hats_slot_id(reader))) {
        return true;
    }
    return hats_yaml_fail(error, frame->source,
                          "the frame stage \"%s\" does not know the reader \"%s\", and so cannot "
                          "speak for its evidence; use the frame that was made for that reader",
                          hats_slot_id(frame), hats_slot_id(reader));
}

/* Facts and annotations go by id, so one plugin must not be able to speak as another. An extension
 * may stand twice, with different settings. */
static bool check_ids(const hats_pipeline *pipeline, hats_error *error) {
    for (size_t later = 1; later < pipeline->count; later++) {
        const hats_slot *b = &pipeline->slots[later];
        for (size_t earlier = 0; earlier < later; earlier++) {
            const hats_slot *a = &pipeline->slots[earlier];
            const bool may_repeat =
                earlier > pipeline->frame && strcmp(a->module.path, b->module.path) == 0;
            if (strcmp(hats_slot_id(a), hats_slot_id(b)) == 0 && !may_repeat) {
                return hats_yaml_fail(
                    error, b->source,
                    "the pipeline already has a stage with the id \"%s\"; remove one",
                    hats_slot_id(b));
            }
        }
    }
    return true;
}

/* A foreign core stage is heard as ours of the same id. That must not let it speak for one of our
 * extensions, as by giving `trust` the times that only `anchor` may. */
static bool check_foreign_core_id(const hats_slot *slot, hats_error *error) {
    hats_module ours = {0};
    hats_error ignored;
    const bool is_taken = slot->info.is_foreign_core &&
                          hats_module_find_shipped(&ours, hats_slot_id(slot), &ignored) &&
                          hats_module_load(&ours, NULL, &ignored) &&
                          (ours.plugin->flags & slot->info.role) == 0;
    hats_module_unload(&ours);
    return !is_taken ||
           hats_yaml_fail(
               error, slot->source,
               "the id \"%s\" belongs to a shipped stage that is no %s; give this stage another id",
               hats_slot_id(slot), hats_role_name(slot->info.role));
}

static bool check_foreign_core_ids(const hats_pipeline *pipeline, hats_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i <= pipeline->frame; i++) {
        ok = check_foreign_core_id(&pipeline->slots[i], error);
    }
    return ok;
}

static bool check_payload_order(const hats_pipeline *pipeline, hats_error *error) {
    const hats_slot *source = hats_pipeline_find(pipeline, HATS_ROLE_EXTENSION, HATS_PAYLOAD_STAGE);
    for (const hats_slot *slot = pipeline->slots; source != NULL && slot < source; slot++) {
        if (hats_declares_field(slot->module.plugin, HATS_ENTRIES_FIELD)) {
            return hats_yaml_fail(error, slot->source,
                                  "stage \"%s\" reads the log, so it must come after \"%s\" in "
                                  "\"extensions\"",
                                  hats_slot_id(slot), HATS_PAYLOAD_STAGE);
        }
    }
    return true;
}

bool hats_pipeline_check_rules(const hats_pipeline *pipeline, const hats_yaml *root,
                               hats_error *error) {
    return check_required_checks(pipeline, root, error) && check_required_frame(pipeline, error) &&
           check_frame_knows_reader(pipeline, error) && check_ids(pipeline, error) &&
           check_foreign_core_ids(pipeline, error) && check_payload_order(pipeline, error);
}
