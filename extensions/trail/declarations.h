/* What these stages take and report, for --help, the manual and `hats explain`. */
#ifndef HATS_TRAIL_DECLARATIONS_H
#define HATS_TRAIL_DECLARATIONS_H

#include <hats/plugin.h>

#define HATS_TRAIL_TRUST_OPTION                                      \
    {                                                                \
        "trust", "FILE", "for a trail, also what is expected of it", \
            HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC              \
    }

static const char *const hats_trail_readers[] = {"trail", NULL};

static const hats_parameter hats_trail_options[] = {
    {"since", "TIME", "ask about a trail from this time or date on", 0},
    {"until", "TIME", "ask about a trail up to this time or date, which is not included", 0},
    {"source", "PATTERN",
     "ask about a trail's sources whose whole name matches; * stands for anything (may be "
     "repeated)",
     HATS_PARAMETER_REPEATS},
    {"checkpoint", "FILE",
     "a checkpoint of the trail, got elsewhere, that it must agree with (may be repeated)",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_PER_INPUT |
         HATS_PARAMETER_REPEATS},
    HATS_TRAIL_TRUST_OPTION,
    {0},
};

static const hats_declaration hats_trail_declaration = {
    .id = "trail",
    .options = hats_trail_options,
};

static const hats_code hats_segments_codes[] = {
    {"SEGMENT_ALTERED",
     "The lines, times or sources in a segment are not those that its head signs, or its file is "
     "damaged.",
     "Get another copy of that segment, from the machine or a backup. Until then rely on none of "
     "its lines."},
    {"TREE_MISMATCH",
     "A segment does not continue the tree of the one before it, so the two are from different "
     "versions of the trail. Only the key's holder can make that happen.",
     "Keep both segments, and ask the operator which history is the real one."},
    {"TRAIL_MIXED", "A segment has another trail id, name, tenant or origin than the one before.",
     "Check whether the segments of two trails were copied into one directory."},
    {"FILE_UNEXPECTED",
     "The trail's directory has a *.zst file that is no segment. Nothing vouches for it, and "
     "`zstd -dc *.zst` would print it among the real lines.",
     "Find out where the file came from, and move it out of the directory."},
    {0},
};

static const hats_declaration hats_segments_declaration = {
    .id = "segments",
    .codes = hats_segments_codes,
    .readers = hats_trail_readers,
};

static const hats_parameter hats_coverage_options[] = {
    {"max-gap", "DURATION",
     "the longest that a trail's recorder may be down (default: 5m, if there is a period)", 0},
    HATS_TRAIL_TRUST_OPTION,
    {0},
};

static const hats_code hats_coverage_codes[] = {
    {"PERIOD_NOT_COVERED",
     "For part of the period the trail has no segment: it starts too late, stops too early, or its "
     "recorder was down for longer than is allowed.",
     "Ask for the missing segments. If the outage was real and you accept it, add an excuse to "
     "the trust file."},
    {"TRAIL_GAP",
     "The recorder was down for a short time, or outside the period. It catches up with files "
     "afterwards, so their lines are dated late.",
     "Nothing, unless you need to know what happened at that time."},
    {"SEGMENT_ABSENT",
     "The directory has an anchor for a segment that would come after its last one.",
     "Ask for the later segments. To make the verdict depend on them, give --until."},
    {"SOURCE_UNSEEN", "A --source pattern matches no source in the segments that were checked.",
     "Check its spelling. It must match the whole name, so '*/access.log' and not 'access.log'."},
    {"LINES_LOST",
     "The recorder noted that it missed some bytes of a source, for example because the file was "
     "deleted while the recorder was down.",
     "Look for the lines elsewhere. If you accept the loss, add an excuse to the trust file."},
    {"LINES_WITHHELD",
     "Lines in scope were taken out of this copy, and no erasure that you accept covers them.",
     "Ask for a copy that has them, or narrow the scope with --since, --until or --source."},
    {"LINES_ERASED", "Lines were removed with the signed permission of an eraser that you trust.",
     "Check that the reason is a good one."},
    {"ERASURE_IGNORED",
     "An erasure is malformed, is for another trail, or is not signed by one of the trust file's "
     "erasers. It permits nothing.",
     "If its signer may erase lines, list their key under erasers. Never list a recorder's key."},
    {"LINE_FRAGMENT",
     "A line in scope began before the segments that were checked, or in a part that is withheld. "
     "Only its end is shown.",
     "To see the whole line, ask about a period that starts earlier."},
    {"EXCUSED", "An outage, a loss or a late anchor falls in a time that the trust file excuses.",
     "Check that the excuse still stands."},
    {0},
};

static const hats_declaration hats_coverage_declaration = {
    .id = "coverage",
    .options = hats_coverage_options,
    .codes = hats_coverage_codes,
    .readers = hats_trail_readers,
};

static const hats_parameter hats_continuity_options[] = {
    {"continues", "NODES:HASH",
     "for a trail, by its number of segments and content hash; with a final !, a period must take "
     "that in",
     HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_EARLIER_STATE},
    {0},
};

static const hats_code hats_continuity_codes[] = {
    {"CHECKPOINT_UNREACHED",
     "The checkpoint, or the state that was verified before, lies outside the segments that were "
     "checked. If it lies after them, more was recorded than this copy has.",
     "Ask for the later segments. A live witness is ahead of the last segment, so fetch its "
     "checkpoint first, and take the copy after the next seal."},
    {0},
};

static const hats_declaration hats_continuity_declaration = {
    .id = "continuity",
    .options = hats_continuity_options,
    .codes = hats_continuity_codes,
    .readers = hats_trail_readers,
};

#endif
