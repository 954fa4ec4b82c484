#include "core/support/limits.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace pinnscope::limits {

double memory() {
#ifdef _WIN32
  ULONGLONG kilobytes = 0;
  GetPhysicallyInstalledSystemMemory(&kilobytes);
  return 1024 * static_cast<double>(kilobytes);
#else
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
}

}  // namespace pinnscope::limits
