// Part of each program that uses mimalloc.
//
// The validator and the optimiser chase pointers all over a large module, and with pages of 4 KB they spend a tenth of
// their time on faults and misses of the TLB. What was mapped before this runs keeps small pages, and is enough for a
// small module.
#include <mimalloc.h>

namespace {

[[gnu::constructor]] void askForLargePages() {
    mi_option_enable(mi_option_large_os_pages);
}

} // namespace
