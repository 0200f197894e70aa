/* libxml2's schema code crashes when an allocation fails, and its writer drops text. While a
 * reserve is held, an allocation that fails is made again after giving the reserve up, so that
 * libxml2 can finish and the shortage be reported afterwards. One thread at a time. */
#ifndef HATS_XML_RESERVE_H
#define HATS_XML_RESERVE_H

#include "base/error.h"

HATS_MUST_USE bool hats_xml_reserve_hold(size_t size, hats_error *error);

/* Gives libxml2 its former allocator back. False if memory ran short meanwhile. */
HATS_MUST_USE bool hats_xml_reserve_release(hats_error *error);

#endif
