// The instruction sets that kernels are compiled for. Include it before any Highway header.
#pragma once

// The kernels keep vectors in structs, which SVE and RVV forbid. SSSE3 would add only build time.
#ifndef PINNSCOPE_SKIPPED_TARGETS
#define PINNSCOPE_SKIPPED_TARGETS 0
#endif
#define HWY_DISABLED_TARGETS                                                                 \
  (PINNSCOPE_SKIPPED_TARGETS | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | \
   HWY_RVV)

#ifdef __GNUC__
#define PINNSCOPE_UNROLL _Pragma("GCC unroll 32")
#else
#define PINNSCOPE_UNROLL
#endif
