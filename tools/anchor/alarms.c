#include "alarms.h"

#include "canon/time.h"
#include "json/access.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[512];
} alarm_name;

static alarm_name name_of(const char *sort, const hats_anchor_peer *peer) {
    alarm_name name;
    (void)snprintf(name.text, sizeof name.text, "%s %s", sort, hats_http_name(peer->http));
    return name;
}

static void save(const hats_anchor_alarms *alarms) {
    hats_error error;
    if (!hats_status_save(&alarms->status, alarms->directory, HATS_STATUS_OF_ANCHORS, &error)) {
        alarms->note(error.message);
    }
}

static bool is_about_one_of(const char *name, const hats_anchor_peer *peers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *sorts[] = {hats_anchor_peer_kind(&peers[i]), "fork", "clock"};
        for (size_t sort = 0; sort < HATS_COUNT(sorts); sort++) {
            if (strcmp(name, name_of(sorts[sort], &peers[i]).text) == 0) {
                return true;
            }
        }
    }
    return false;
}

void hats_anchor_alarms_resume(hats_anchor_alarms *alarms, const hats_anchor_peer *peers,
                               size_t count) {
    hats_error error;
    if (!hats_status_load(&alarms->status, alarms->directory, HATS_STATUS_OF_ANCHORS, &error)) {
        hats_status_free(&alarms->status); /* what still holds is soon raised again */
    }
    const char *name = NULL;
    const json_t *alarm = NULL;
    void *next = NULL;
    json_object_foreach_safe(alarms->status.alarms, next, name, alarm) {
        if (!is_about_one_of(name, peers, count)) {
            (void)json_object_del(alarms->status.alarms, name);
        } else {
            char text[HATS_ERROR_SIZE + 32];
            (void)snprintf(text, sizeof text, "standing alarm: %s",
                           hats_member_text(alarm, "message"));
            alarms->note(text);
        }
    }
    save(alarms);
}

/* A NULL `message` clears it. */
static void set_alarm(hats_anchor_alarms *alarms, const char *sort, const hats_anchor_peer *peer,
                      const char *message) {
    const alarm_name name = name_of(sort, peer);
    const bool is_news = hats_status_set_alarm(&alarms->status, name.text, message);
    if (is_news || message != NULL) {
        save(alarms);
    }
    if (is_news) {
        char text[HATS_ERROR_SIZE + 32];
        (void)snprintf(text, sizeof text, "%s: %s", message != NULL ? "alarm" : "alarm cleared",
                       message != NULL ? message : name.text);
        alarms->note(text);
    }
}

void hats_anchor_explain(const hats_anchor_peer *peer, hats_anchor_step step, hats_error *error) {
    const hats_error cause = *error;
    const char *url = hats_http_name(peer->http);
    if (step == HATS_STEP_FORKED) {
        (void)hats_fail(
            error,
            "the witness %s says that the trail has forked (%s). Confirm that with \"hats witness "
            "latest\" and \"hats verify --checkpoint\". If so, the trail was restored from a "
            "snapshot, copied to a second machine, or tampered with. Then keep its files as "
            "evidence, and start a new one with \"hats trail init NEW --name NAME --replaces %s\"",
            url, cause.message, peer->trail->directory);
    } else {
        hats_error_set(error, cause.is_fault, 0, 0, "cannot anchor with the %s %s: %s",
                       hats_anchor_peer_kind(peer), url, cause.message);
    }
}

bool hats_anchor_check_clock(const hats_anchor_peer *peer, hats_error *error) {
    const int64_t lead = peer->clock_lead_s;
    return imaxabs(lead) <= HATS_FUTURE_ALLOWANCE_MS / 1000 ||
           hats_fail(error,
                     "the clock of the %s %s is %jd seconds %s this machine's, so its anchors may "
                     "count as early or late; set the clock that is wrong",
                     hats_anchor_peer_kind(peer), hats_http_name(peer->http), imaxabs(lead),
                     lead > 0 ? "ahead of" : "behind");
}

void hats_anchor_alarms_update(hats_anchor_alarms *alarms, const hats_anchor_peer *peer,
                               hats_anchor_step step, const hats_error *error) {
    const char *kind = hats_anchor_peer_kind(peer);
    if (step == HATS_STEP_FAILED || step == HATS_STEP_FORKED) {
        hats_error whole = *error;
        hats_anchor_explain(peer, step, &whole);
        set_alarm(alarms, step == HATS_STEP_FORKED ? "fork" : kind, peer, whole.message);
    }
    if (step != HATS_STEP_FAILED) {
        set_alarm(alarms, kind, peer, NULL);
    }
    if (step == HATS_STEP_ANCHORED || step == HATS_STEP_CURRENT) {
        set_alarm(alarms, "fork", peer, NULL);
        hats_error skew;
        set_alarm(alarms, "clock", peer,
                  hats_anchor_check_clock(peer, &skew) ? NULL : skew.message);
    }
}
