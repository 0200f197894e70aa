#include "input.h"

#include "follower.h"
#include "marks.h"
#include "reading.h"
#include "steps.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static void add(hats_follower *follower, hats_writer_step step, bool is_mid_line) {
    const hats_writer_mark mark = hats_input_mark(is_mid_line);
    step.source = hats_bytes_of("-");
    step.marks = &mark;
    step.mark_count = is_mid_line != follower->input.is_mid_line;
    follower->input.is_mid_line = is_mid_line;
    hats_step_add(follower, &step);
}

void hats_input_start(hats_follower *follower) {
    if (follower->input.is_open && follower->input.is_mid_line) {
        const hats_bytes event = hats_bytes_of(HATS_EVENT_LINE_CUT);
        add(follower, (hats_writer_step){.event = event, .text = hats_bytes_of("\n")}, false);
    }
}

static void record(hats_follower *follower, size_t size, bool ends_line) {
    hats_buffer *held = &follower->input.held;
    if (size == 0) {
        return;
    }
    add(follower, (hats_writer_step){.text = {held->data, size}, .ends_line = ends_line},
        !ends_line);
    memmove(held->data, held->data + size, held->size - size);
    hats_buffer_truncate(held, held->size - size);
    follower->input.holding_since = hats_follow_now();
}

void hats_input_flush(hats_follower *follower) {
    record(follower, follower->input.held.size, false);
}

static void end(hats_follower *follower, int problem) {
    record(follower, follower->input.held.size, true);
    follower->input.is_open = false;
    const hats_writer_step step = {.event = hats_bytes_of("{\"event\":\"input_ended\"}")};
    add(follower, step, follower->input.is_mid_line);
    if (problem != 0) {
        hats_step_remark(follower, "unreadable", "-", strerror(problem));
        hats_follow_note(follower, "standard input", "not recorded", strerror(problem));
    }
}

static void read_more(hats_follower *follower) {
    hats_buffer *held = &follower->input.held;
    const size_t before = held->size;
    uint8_t *room = hats_buffer_extend(held, HATS_WRITER_MAX_TEXT - before);
    if (!hats_follow_need(follower, room != NULL)) {
        return;
    }
    const ssize_t count = read(STDIN_FILENO, room, HATS_WRITER_MAX_TEXT - before);
    const int problem = count < 0 ? errno : 0;
    hats_buffer_truncate(held, before + (count > 0 ? (size_t)count : 0));
    if (count <= 0) {
        if (problem != EAGAIN) {
            end(follower, problem);
        }
        return;
    }
    if (before == 0) {
        follower->input.holding_since = hats_follow_now();
    }
    const uint8_t *last_end = memrchr(room, '\n', (size_t)count);
    if (last_end != NULL) {
        record(follower, (size_t)(last_end - held->data) + 1, true);
    }
}

bool hats_input_read(hats_follower *follower) {
    const hats_input *input = &follower->input;
    if (!input->is_open || !hats_writer_has_room(follower->writer)) {
        return false;
    }
    const bool is_ready = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
    if (is_ready) {
        read_more(follower);
    }
    if (input->held.size == HATS_WRITER_MAX_TEXT ||
        hats_follow_now() - input->holding_since >= HATS_HOLD_MS) {
        hats_input_flush(follower);
    }
    return is_ready;
}
