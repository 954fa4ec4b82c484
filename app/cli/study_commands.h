// The commands `study` and `merge`.
#pragma once

namespace CLI {
class App;
}

namespace pinnscope {

void add_study_commands(CLI::App& app);

}  // namespace pinnscope
