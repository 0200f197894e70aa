/* What this build's own stages declare, known without loading any of them. The build makes the
 * tables from each folder's declarations.h: see cmake/Catalogue.cmake. */
#ifndef HATS_HOST_PIPELINE_CATALOGUE_H
#define HATS_HOST_PIPELINE_CATALOGUE_H

#include <hats/hats.h>

/* The stage of this name if HATS_STATIC_STAGES has linked it into libhats; otherwise NULL. */
const hats_plugin *hats_linked_stage(const char *name);

#endif
