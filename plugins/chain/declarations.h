/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PLUGINS_CHAIN_DECLARATIONS_H
#define HATS_PLUGINS_CHAIN_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_code hats_chain_codes[] = {
    {"NODE_INDEX_MISMATCH",
     "A node's node_index is not its position in the file: a node was removed, added or moved.",
     "Start at the first node named, and ask the producer for the whole chain."},
    {"PREDECESSOR_MISMATCH",
     "A node's predecessor_hash is not the hash of the node before it, or is not zero in the first "
     "node, or the node before it is malformed.",
     "If the node before has a finding, start there. Otherwise a node was removed or replaced "
     "here: ask the producer for the whole chain."},
    {"NODE_HASH_MISMATCH",
     "A node's index, action, payload hash, time and link do not give its node_hash, so one of the "
     "six was changed after signing.",
     "Do not rely on that node. Compare it with the producer's copy."},
    {"SEAL_INVALID",
     "The seal is malformed, counts another number of nodes, or has a signature that does not "
     "hold. "
     "It signs the header, the number of nodes and the last node's hash.",
     "Treat the header and the end of the chain as altered, and ask the producer for the "
     "original."},
    {0},
};

static const hats_declaration hats_chain_declaration = {
    .id = "chain",
    .codes = hats_chain_codes,
};

#endif
