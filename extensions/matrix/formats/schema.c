#include "schema.h"

#include <stddef.h>

#define PLAIN(name, type) \
    { name, HATS_SCHEMA_##type, NULL }
#define TEXT(name) PLAIN(name, TEXT)
#define NESTED(name, type, members) \
    { name, HATS_SCHEMA_##type, members }
#define END TEXT(NULL)

static const hats_schema_member amount[] = {PLAIN("amount", FLOAT), TEXT("asset"), END};

static const hats_schema_member budget[] = {
    PLAIN("max_agents", INTEGER), PLAIN("max_calls", INTEGER), NESTED("max_cost", OBJECT, amount),
    TEXT("max_time"), END};

static const hats_schema_member object[] = {TEXT("name"), TEXT("type"), TEXT("uri"), TEXT("value"),
                                            END};

static const hats_schema_member constraint[] = {PLAIN("allow", TEXTS),
                                                TEXT("by"),
                                                TEXT("data"),
                                                PLAIN("deny", TEXTS),
                                                PLAIN("hard", BOOL),
                                                NESTED("max", OBJECT, amount),
                                                TEXT("metric"),
                                                PLAIN("min", FLOAT),
                                                TEXT("policy"),
                                                TEXT("rule"),
                                                TEXT("schema"),
                                                TEXT("type"),
                                                END};

static const hats_schema_member criterion[] = {
    TEXT("artifact"), TEXT("by"),    TEXT("check"), TEXT("data"), TEXT("schema"),
    TEXT("source"),   TEXT("topic"), TEXT("type"),  TEXT("url"),  END};

static const hats_schema_member preference[] = {PLAIN("prefer", TEXTS), TEXT("rank"), END};

static const hats_schema_member frame[] = {NESTED("constraints", OBJECTS, constraint),
                                           NESTED("objects", OBJECTS, object),
                                           NESTED("preferences", OBJECTS, preference),
                                           NESTED("success_criteria", OBJECTS, criterion),
                                           TEXT("verb"),
                                           END};

static const hats_schema_member unknown[] = {
    TEXT("default"),         TEXT("field"),     TEXT("id"),
    PLAIN("options", TEXTS), TEXT("rationale"), TEXT("severity"),
    TEXT("source_hint"),     TEXT("type"),      END};

static const hats_schema_member reference[] = {TEXT("role"), TEXT("summary"), TEXT("type"),
                                               TEXT("uri"), END};

static const hats_schema_member metadata[] = {TEXT("cortex_snapshot_hash"),
                                              TEXT("grammar"),
                                              TEXT("model_digest"),
                                              TEXT("model_version"),
                                              TEXT("mtx_digest"),
                                              TEXT("seed"),
                                              TEXT("skill_id"),
                                              TEXT("skill_version"),
                                              PLAIN("temperature", FLOAT),
                                              END};

static const hats_schema_member intent[] = {TEXT("actor"),
                                            TEXT("agent"),
                                            NESTED("budget", OBJECT_IF_ANYTHING, budget),
                                            NESTED("compile_metadata", OBJECT, metadata),
                                            PLAIN("confidence", FLOAT),
                                            TEXT("created_at"),
                                            TEXT("deadline"),
                                            TEXT("expires_at"),
                                            NESTED("frame", OBJECT_ALWAYS, frame),
                                            TEXT("goal_id"),
                                            PLAIN("hash", HASH),
                                            TEXT("id"),
                                            TEXT("parent"),
                                            TEXT("prose"),
                                            NESTED("references", OBJECTS, reference),
                                            TEXT("signed_by"),
                                            TEXT("state"),
                                            NESTED("unknowns", OBJECTS, unknown),
                                            TEXT("v"),
                                            END};

static const hats_schema_member step[] = {PLAIN("expected_outputs", TEXTS),
                                          PLAIN("inputs", TEXT_MAP), TEXT("kind"),
                                          TEXT("prompt_name"), END};

static const hats_schema_member call[] = {PLAIN("args", TEXT_MAP), TEXT("side_effect_class"),
                                          PLAIN("timeout_ms", INTEGER), TEXT("tool_ref"), END};

static const hats_schema_member dispatch[] = {TEXT("agent_ref"), TEXT("scope_uri"),
                                              TEXT("skill_ref"),
                                              NESTED("sub_intent", OBJECT, frame), END};

static const hats_schema_member gate[] = {PLAIN("options", TEXTS), TEXT("question"),
                                          TEXT("rule_ref"), PLAIN("timeout_ms", INTEGER), END};

static const hats_schema_member node[] = {NESTED("children", OBJECTS, node),
                                          TEXT("description"),
                                          NESTED("gate", OBJECT, gate),
                                          TEXT("id"),
                                          TEXT("kind"),
                                          NESTED("step", OBJECT_IF_ANYTHING, step),
                                          NESTED("sub_dispatch", OBJECT, dispatch),
                                          NESTED("tool_call", OBJECT, call),
                                          END};

static const hats_schema_member plan[] = {NESTED("budget", OBJECT_IF_ANYTHING, budget),
                                          TEXT("created_at"),
                                          TEXT("created_by"),
                                          PLAIN("hash", HASH),
                                          TEXT("id"),
                                          TEXT("intent_id"),
                                          TEXT("model_digest"),
                                          NESTED("root", OBJECT_ALWAYS, node),
                                          TEXT("skill_ref"),
                                          TEXT("v"),
                                          END};

const hats_schema_member *const hats_intent_schema = intent;
const hats_schema_member *const hats_plan_schema = plan;
