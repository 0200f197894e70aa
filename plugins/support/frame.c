#include "frame.h"

#include "base/buffer.h"
#include "bridge.h"
#include "crypto/hash.h"

hats_rc hats_publish_frame(hats_stage *stage, const uint8_t id[16], hats_bytes session,
                           hats_bytes statuses, uint32_t overall) {
    hats_buffer frame = {0};
    hats_buffer_append(&frame, id, 16);
    hats_buffer_append_le(&frame, session.size, 4);
    hats_buffer_append(&frame, session.data, session.size);
    hats_buffer_append_le(&frame, (uint64_t)hats_logical_time(stage), 8);
    hats_buffer_append(&frame, statuses.data, statuses.size);
    hats_buffer_append_byte(&frame, (uint8_t)overall);

    uint8_t hash[HATS_HASH_SIZE];
    hats_sha3_256(frame.data, frame.size, hash);
    const hats_rc rc = frame.failed
                           ? hats_stage_out_of_memory(stage)
                           : stage->host->set_frame(stage, frame.data, frame.size, hash, overall);
    hats_buffer_free(&frame);
    return rc;
}
