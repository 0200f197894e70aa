/* The passes over a bundle. The first skims the nodes to find the whole header; the second reads
 * everything, and must meet that header again. */
#include "bundle/internal.h"

#include "base/file.h"

enum {
    MAX_DEPTH = 64,
    MOST_SKIMMED_MEMBERS = 256,
    MAX_MEMBER_SIZE = 1024 * 1024,
    MAX_KEYS_SIZE = 8 * 1024 * 1024
};

typedef enum {
    PASS_SKIM,
    PASS_DIAGNOSE, /* after a skim that lost its way: reads everything, to find the first error */
    PASS_VISIT,
} pass_kind;

typedef struct {
    bundle_parser parser;
    const hats_bundle_input *input;
    const hats_bundle_visitor *visitor;
    hats_bundle_summary *summary;
    pass_kind kind;
    bool has_skimmed; /* so the cause of an error may lie earlier */
    uint64_t peek_offset;
    header_reader foreseen;
    header_reader seen;
    entry_reader node;
    entry_reader seal;
} reading;

static bool visit_unsigned(const reading *r, const bundle_store *store, bool in_entry) {
    const hats_bundle_visitor *visitor = r->visitor;
    bool ok = true;
    for (const unsigned_member *found = store->first_unsigned;
         ok && found != NULL && visitor->unsigned_member != NULL; found = found->next) {
        ok = visitor->unsigned_member(visitor->context, in_entry, found->path, found->line,
                                      r->parser.error);
    }
    return ok;
}

static bool read_node(reading *r, const hats_json_token *first) {
    hats_bundle_entry *node = &r->node.entry;
    const hats_bundle_visitor *visitor = r->visitor;
    if (r->kind == PASS_SKIM) {
        r->has_skimmed = true;
        hats_json_items members = {0, MOST_SKIMMED_MEMBERS, MAX_MEMBER_SIZE};
        return (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) ||
               hats_json_skim_rest(r->parser.json, first, &members, r->parser.error);
    }
    if (!hats_bundle_read_entry(&r->parser, first, false, &r->node)) {
        return false;
    }
    node->position = r->summary->node_count;
    if (node->misspelling_count == 0) {
        memcpy(r->summary->head_hash, node->node_hash, HATS_HASH_SIZE);
    } else {
        memset(r->summary->head_hash, 0, HATS_HASH_SIZE);
    }
    return r->kind != PASS_VISIT ||
           ((visitor->node == NULL || visitor->node(visitor->context, node, r->parser.error)) &&
            visit_unsigned(r, &r->node.store, true));
}

static bool refuse_node_count(reading *r, const hats_json_token *nodes) {
    r->has_skimmed = false; /* reading them all again would only delay the refusal */
    return hats_fail_at(r->parser.error, nodes->line, nodes->column,
                        "nodes has more than the limit of %d entries", HATS_BUNDLE_MAX_NODES);
}

/* A node that seems too large only loses the skim: the pass that follows measures it exactly. */
static bool skim_later_nodes(reading *r, const hats_json_token *nodes) {
    hats_json_items items = {1, HATS_BUNDLE_MAX_NODES, MAX_MEMBER_SIZE};
    return hats_json_skim_rest(r->parser.json, nodes, &items, r->parser.error) ||
           (items.count > items.most && refuse_node_count(r, nodes));
}

static bool read_nodes(reading *r, const hats_json_token *first, header_reader *header) {
    hats_json_reader *json = r->parser.json;
    hats_error *error = r->parser.error;
    if (first->type != HATS_JSON_ARRAY) {
        hats_bundle_note_misspelling(header, "nodes", first, "it must be an array");
        return hats_json_limit_value(json, first, MAX_MEMBER_SIZE, "nodes", error) &&
               hats_json_skip(json, first, error);
    }
    for (hats_json_token token;; r->summary->node_count++) {
        if (!hats_json_next(json, &token, error)) {
            return false;
        }
        if (token.type == HATS_JSON_ARRAY_END) {
            break;
        }
        if (r->summary->node_count == HATS_BUNDLE_MAX_NODES) {
            return refuse_node_count(r, first);
        }
        if (!hats_json_limit_value(json, &token, MAX_MEMBER_SIZE, "this node", error) ||
            !read_node(r, &token)) {
            return false;
        }
        if (r->kind == PASS_SKIM) {
            return skim_later_nodes(r, first);
        }
    }
    if (r->summary->node_count == 0) {
        hats_bundle_note_misspelling(header, "nodes", first,
                                     "it is empty, and a bundle with nothing to check cannot pass");
    }
    return true;
}

static bool read_member(reading *r, int32_t member, const hats_json_token *value,
                        header_reader *header) {
    bundle_parser *parser = &r->parser;
    if (member == TOP_NODES) {
        return read_nodes(r, value, header);
    }
    if (!hats_json_limit_value(
            parser->json, value, member == TOP_KEYS ? MAX_KEYS_SIZE : MAX_MEMBER_SIZE,
            member >= 0 ? hats_bundle_shape.names[member] : "this member", parser->error)) {
        return false;
    }
    if (member == MEMBER_UNKNOWN) {
        return hats_json_skip(parser->json, value, parser->error);
    }
    if (member != TOP_SEAL) {
        return hats_bundle_read_header_member(parser, (top_member)member, value, header);
    }
    r->summary->has_seal = value->type != HATS_JSON_NULL;
    if (r->kind == PASS_SKIM) {
        return hats_json_skip(parser->json, value, parser->error);
    }
    return hats_bundle_read_entry(parser, value, true, &r->seal);
}

/* The commonest mistake is to give the log in its bundle's place. Always false. */
static bool suspect_log(hats_error *error) {
    const hats_error cause = *error;
    return !cause.is_fault &&
           hats_fail_at(error, cause.line, cause.column, "%s; " BUNDLE_LOG_ADVICE, cause.message);
}

static bool read_opening(bundle_parser *parser, hats_json_token *first) {
    hats_error *error = parser->error;
    if (!hats_json_next(parser->json, first, error)) {
        return hats_json_has_begun(parser->json) && suspect_log(error);
    }
    return first->type == HATS_JSON_OBJECT ||
           hats_fail_at(error, first->line, first->column,
                        "a bundle is one JSON object, but this file starts with %s",
                        hats_json_describe(first->type)) ||
           suspect_log(error);
}

static bool read_pass(reading *r, pass_kind kind, hats_source source, header_reader *header) {
    bundle_parser *parser = &r->parser;
    hats_json_token first, token;
    r->kind = kind;
    *r->summary = (hats_bundle_summary){0};
    hats_json_start(parser->json, source);
    if (!read_opening(parser, &first)) {
        return false;
    }
    for (;;) {
        int32_t member = 0;
        if (!hats_bundle_next_member(parser, &hats_bundle_shape, &header->store, &member, &token)) {
            return false;
        }
        if (member == MEMBER_NONE_LEFT) {
            break;
        }
        if (member >= 0) {
            header->has[member] = true;
        }
        if (!read_member(r, member, &token, header)) {
            return false;
        }
    }
    if (!hats_json_next(parser->json, &token, parser->error)) {
        return !header->has[TOP_NODES] && suspect_log(parser->error);
    }
    r->has_skimmed = false; /* it found the end, so what is wrong with the header is no artefact */
    return hats_bundle_finish_header(header, &first, parser->error);
}

static bool peek_on(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    reading *r = context;
    const bool ok = r->input->peek(r->input->peek_context, r->peek_offset, out, size, got, error);
    r->peek_offset += ok ? *got : 0;
    return ok;
}

static bool foresee_header(reading *r) {
    const hats_source ahead = {peek_on, r};
    if (read_pass(r, PASS_SKIM, ahead, &r->foreseen)) {
        return true;
    }
    if (!r->has_skimmed) {
        return false;
    }
    hats_bundle_free_header(&r->foreseen);
    r->peek_offset = 0;
    return read_pass(r, PASS_DIAGNOSE, ahead, &r->foreseen);
}

static bool is_same_header(const header_reader *a, const header_reader *b) {
    const uint8_t no_head[HATS_HASH_SIZE] = {0};
    uint8_t a_hash[HATS_HASH_SIZE], b_hash[HATS_HASH_SIZE];
    hats_content_hash(&a->header, 0, no_head, a_hash);
    hats_content_hash(&b->header, 0, no_head, b_hash);
    const unsigned_member *in_a = a->store.first_unsigned, *in_b = b->store.first_unsigned;
    while (in_a != NULL && in_b != NULL && strcmp(in_a->path, in_b->path) == 0) {
        in_a = in_a->next;
        in_b = in_b->next;
    }
    return memcmp(a_hash, b_hash, HATS_HASH_SIZE) == 0 && in_a == NULL && in_b == NULL &&
           hats_bytes_equal(hats_buffer_bytes(&a->keys), hats_buffer_bytes(&b->keys));
}

static bool visit_all(reading *r) {
    const hats_bundle_visitor *visitor = r->visitor;
    hats_bundle_summary *summary = r->summary;
    hats_error *error = r->parser.error;
    if ((visitor->header != NULL &&
         !visitor->header(visitor->context, &r->foreseen.header, error)) ||
        !visit_unsigned(r, &r->foreseen.store, false) ||
        !read_pass(r, PASS_VISIT, r->input->stream, &r->seen)) {
        return false;
    }
    if (!is_same_header(&r->foreseen, &r->seen)) {
        return hats_fail(error, "the file changed while it was being read; try again on a copy");
    }
    hats_content_hash(&r->seen.header, summary->node_count, summary->head_hash,
                      summary->content_hash);
    r->seal.entry.position = summary->node_count;
    return !summary->has_seal ||
           ((visitor->seal == NULL ||
             visitor->seal(visitor->context, &r->seal.entry, summary, error)) &&
            visit_unsigned(r, &r->seal.store, true));
}

bool hats_bundle_read(const hats_bundle_input *input, const hats_bundle_visitor *visitor,
                      hats_bundle_summary *summary, hats_error *error) {
    const hats_json_options options = {
        .max_depth = MAX_DEPTH, .max_members = HATS_BUNDLE_MAX_MEMBERS, .max_token = MAX_KEYS_SIZE};
    reading r = {.parser = {hats_json_new(&options), input->cpu, error},
                 .input = input,
                 .visitor = visitor,
                 .summary = summary};
    const bool ok =
        r.parser.json != NULL ? foresee_header(&r) && visit_all(&r) : hats_out_of_memory(error);
    hats_bundle_free_header(&r.foreseen);
    hats_bundle_free_header(&r.seen);
    hats_arena_free(&r.node.store.arena);
    hats_arena_free(&r.seal.store.arena);
    hats_json_free(r.parser.json);
    return ok;
}

static bool peek_file(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                      hats_error *error) {
    const hats_file_position *file = context;
    return hats_fd_read_at(file->fd, file->name, offset, out, size, got, error);
}

hats_bundle_input hats_bundle_input_of_file(hats_file_position *position, hats_cpu cpu) {
    return (hats_bundle_input){peek_file, position, hats_source_of_file(position), cpu};
}

bool hats_bundle_read_file(int fd, const char *name, hats_cpu cpu,
                           const hats_bundle_visitor *visitor, hats_bundle_summary *summary,
                           hats_error *error) {
    hats_file_position position = {fd, name, 0};
    const hats_bundle_input input = hats_bundle_input_of_file(&position, cpu);
    const bool ok = hats_bundle_read(&input, visitor, summary, error);
    if (!ok && error->line != 0) {
        hats_error_in_file(error, name);
    }
    return ok;
}
