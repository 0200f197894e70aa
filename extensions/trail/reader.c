/* The reader of trails: a header, and a node for each segment of the run. */
#include "reader.h"
#include "declarations.h"

#include "plugins/support/trust_option.h"

#include <stdlib.h>

static const char *text_or_null(const hats_value *value) {
    return value->type == HATS_TEXT ? value->as.text : NULL;
}

static hats_rc read_scope(trail_reader *self) {
    hats_stage *stage = self->stage;
    const hats_value *given = hats_option(stage, "source");
    const char **patterns = hats_arena_array(&self->arena, given->size, sizeof *patterns);
    if (patterns == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < given->size; i++) {
        patterns[i] = given->as.items[i].as.text;
    }
    self->scope = (hats_scope){.patterns = patterns, .pattern_count = given->size};
    return hats_scope_set_period(&self->scope, text_or_null(hats_option(stage, "since")),
                                 text_or_null(hats_option(stage, "until")),
                                 hats_logical_time(stage), &self->error)
               ? HATS_OK
               : trail_fail(self);
}

static hats_rc read_given_files(trail_reader *self) {
    HATS_TRY(hats_read_trust_option(self->stage, &self->arena, &self->trust));
    HATS_TRY(hats_anchor_judge_open(self->stage, &self->trust.anchors, &self->anchors));
    return trail_read_checkpoints(self);
}

static hats_rc set_header(trail_reader *self) {
    const hats_public_key *keys = (const void *)self->keys.data;
    const size_t key_count = self->keys.size / sizeof *keys;
    hats_value *items = hats_arena_array(&self->arena, key_count, sizeof *items);
    hats_member(*parts)[2] = hats_arena_array(&self->arena, key_count, sizeof *parts);
    if (items == NULL || parts == NULL) {
        return hats_stage_out_of_memory(self->stage);
    }
    for (size_t i = 0; i < key_count; i++) {
        parts[i][0] = (hats_member){"id", hats_make_bytes(keys[i].id, HATS_HASH_SIZE)};
        parts[i][1] = (hats_member){"key", hats_make_bytes(keys[i].bytes, HATS_PUBLIC_KEY_SIZE)};
        items[i] = hats_make_map(parts[i], 2);
    }
    hats_value checkpoints;
    HATS_TRY(trail_list_checkpoints(self, &checkpoints));
    const hats_member members[] = {
        {"bundle_id", hats_make_bytes(self->names.id, HATS_UUID_SIZE)},
        {"session_id", hats_make_text(self->names.name)},
        {"tenant_id", hats_make_text(self->names.tenant)},
        {"origin", hats_make_text(self->names.origin)},
        {"keys", hats_make_list(items, key_count)},
        {"since", hats_make_time(self->scope.since)},
        {"until", hats_make_time(self->scope.until)},
        {"given_checkpoint", checkpoints},
        {"later_anchor", hats_make_text(self->later_anchor)},
        {"stray_files",
         hats_make_list((const void *)self->strays.data, self->strays.size / sizeof(hats_value))},
    };
    const hats_value header = hats_make_map(members, HATS_COUNT(members));
    return self->stage->host->set_header(self->stage, &header);
}

static hats_rc expect_extensions(const trail_reader *self) {
    hats_stage *stage = self->stage;
    const hats_host *host = stage->host;
    HATS_TRY(
        host->expect_extension(stage, "segments", "that the lines are those that were signed"));
    HATS_TRY(host->expect_extension(stage, "coverage", "that no time and no line is missing"));
    if (self->checkpoint_count > 0) {
        HATS_TRY(host->expect_extension(stage, "continuity", "the trail against the checkpoint"));
    }
    HATS_TRY(host->expect_extension(stage, "anchor", "whether the key's holder rewrote the trail"));
    return host->expect_extension(stage, "trust", "who signed the trail");
}

static hats_rc trail_read(hats_stage *stage, void *instance) {
    trail_reader *self = instance;
    (void)stage;
    HATS_TRY(read_scope(self));
    HATS_TRY(read_given_files(self));
    HATS_TRY(trail_list(self));
    HATS_TRY(trail_select(self));
    HATS_TRY(trail_read_erasures(self));
    HATS_TRY(trail_entries_open(self));
    HATS_TRY(set_header(self));
    HATS_TRY(trail_scan(self));
    HATS_TRY(trail_summarise(self));
    return expect_extensions(self);
}

static hats_rc trail_open(hats_stage *stage, void **instance) {
    HATS_TRY(hats_stage_allocate(stage, sizeof(trail_reader), instance));
    trail_reader *self = *instance;
    self->stage = stage;
    self->joiner = (hats_line_joiner){.scope = &self->scope, .sources = &self->sources};
    self->directory = stage->host->get_extension(stage, HATS_DIRECTORY_EXTENSION);
    return self->directory != NULL ? HATS_OK
                                   : hats_give_up(stage, "this host cannot list a directory");
}

static void trail_close(void *instance) {
    trail_reader *self = instance;
    trail_entries_free(self->entries);
    trail_events_free(self->events);
    hats_anchor_judge_close(&self->anchors);
    for (size_t i = 0; i < self->tally_count; i++) {
        hats_buffer_free(&self->tallies[i].followed);
    }
    free(self->tallies);
    hats_buffer_free(&self->withheld);
    hats_buffer_free(&self->erased);
    hats_line_joiner_free(&self->joiner);
    hats_sources_free(&self->sources);
    hats_buffer_free(&self->keys);
    hats_buffer_free(&self->strays);
    hats_arena_free(&self->arena);
    free(self);
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "trail",
    .version = "1.0.0",
    .description = "Reads the segments of a trail that a period needs, and hashes their lines",
    .flags = HATS_ROLE_READER | HATS_ORDERED,
    .options = hats_trail_options,
    .required_checks = (const char *const[]){"chain", "signature", "temporal", NULL},
    .required_frame = "frame",
    .provides = (const char *const[]){"bundle_id",
                                      "session_id",
                                      "tenant_id",
                                      "origin",
                                      "keys",
                                      "since",
                                      "until",
                                      "given_checkpoint",
                                      "later_anchor",
                                      "stray_files",
                                      "node_index",
                                      "action_type",
                                      "timestamp",
                                      "payload_hash",
                                      "predecessor_hash",
                                      "node_hash",
                                      "key_id",
                                      "signatures",
                                      "names",
                                      "opened",
                                      "first",
                                      "frontier",
                                      "tree_size",
                                      "tree_root",
                                      "next_frontier",
                                      "seal_digest",
                                      "checkpoint_roots",
                                      "checkpoint",
                                      "stamp",
                                      "is_added",
                                      "damage",
                                      "lost",
                                      "lost_in_scope",
                                      "withheld",
                                      "fragments",
                                      HATS_ENTRIES_FIELD,
                                      "trail.evidence",
                                      "trail.proof_profile",
                                      "trail.bundle_id",
                                      "trail.session_id",
                                      "trail.tenant_id",
                                      "trail.nodes_total",
                                      "trail.head_hash",
                                      "trail.content_hash",
                                      "trail.sealed",
                                      "trail.trail",
                                      "trail.compared",
                                      "trail.entries_sealed",
                                      NULL},
    .open = trail_open,
    .read = trail_read,
    .close = trail_close,
};
