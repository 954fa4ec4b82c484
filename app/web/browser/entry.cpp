// What the page's worker calls. The first request also has what the engine is made with.
#include "app/web/engine/engine.h"

namespace {

using pinnscope::Strand;
using pinnscope::web::Engine;

std::optional<Engine> engine;

}  // namespace

// Its text is good until the next call, and so are the marks.
extern "C" const char* page_request(const char* text) {
  static std::string reply;
  const Engine::Json request = Engine::Json::parse(text);
  if (!engine) engine.emplace(request.at("content"), request.at("widths"));
  Engine::Json answer = engine->answer(request);
  answer["count"] = engine->marks().size();
  reply = answer.dump(-1, ' ', false, Engine::Json::error_handler_t::replace);
  return reply.c_str();
}

extern "C" const double* page_marks() { return engine->marks().data(); }

// Returns the milliseconds until there is more to do, or −1 if there never will be.
extern "C" double page_work(int milliseconds) {
  const Strand::Time next = engine->work(std::chrono::milliseconds(milliseconds));
  const std::chrono::duration<double, std::milli> wait =
      next - std::min(next, Strand::Clock::now());
  return next == Strand::never ? -1 : wait.count();
}
