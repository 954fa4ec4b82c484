// How both programs meet a closed pipe or a limit on file size.
#pragma once

#include <csignal>

namespace pinnscope {

// The write then fails, which is reported and cleaned up after, instead of killing the program.
inline void survive_failed_writes() {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace pinnscope
