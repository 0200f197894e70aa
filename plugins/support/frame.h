/* The layout that the frame of every format shares:
 *     id || str(session) || i64 logical timestamp || one status byte per item || overall byte */
#ifndef HATS_SUPPORT_FRAME_H
#define HATS_SUPPORT_FRAME_H

#include "base/bytes.h"

#include <hats/plugin.h>

/* Serialises the frame, hashes it and gives both to the host. `overall` is a HATS_STATUS_. */
HATS_MUST_USE hats_rc hats_publish_frame(hats_stage *stage, const uint8_t id[16],
                                         hats_bytes session, hats_bytes statuses, uint32_t overall);

#endif
