// Binds core/facade, and nothing else. The package around it turns its JSON into Python's data.
#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "core/facade/facade.h"

namespace nb = nanobind;

namespace pinnscope::facade {
namespace {

using namespace nb::literals;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Layers = std::vector<std::pair<Matrix, Vector>>;

// One long call. The thread that waits for it reads its share, and may stop it.
struct Job {
  std::atomic<double> share = 0;
  std::stop_source stop;

  template <class Work>
  auto operator()(const Work& work) {
    const CancelScope scope(stop.get_token());
    return work([this](double done) { share = done; });
  }
};

nb::dict dict_of(const Axis& axis) {
  nb::dict dict;
  dict["label"] = axis.label;
  dict["logarithmic"] = axis.logarithmic;
  dict["range"] = std::pair(axis.least, axis.greatest);
  dict["floor"] = axis.floor;
  dict["categories"] = axis.categories;
  return dict;
}

nb::dict dict_of(const Series& series) {
  constexpr std::array shapes{"line",        "path",  "points", "open_points",
                              "line_points", "cloud", "bars"};
  nb::dict dict;
  dict["label"] = series.label;
  dict["shape"] = shapes.at(static_cast<std::size_t>(series.shape));
  dict["x"] = series.x;
  dict["y"] = series.y;
  dict["low"] = series.low;
  dict["high"] = series.high;
  return dict;
}

nb::dict dict_of(const Panel& panel) {
  nb::dict dict;
  nb::list series, markers;
  for (const Series& each : panel.series) series.append(dict_of(each));
  for (const Marker& marker : panel.markers)
    markers.append(
        std::tuple(marker.direction == Marker::Direction::vertical, marker.position, marker.label));
  dict["title"] = panel.title;
  dict["x"] = dict_of(panel.x);
  dict["y"] = dict_of(panel.y);
  dict["series"] = series;
  dict["markers"] = markers;
  if (const auto& map = panel.map) {
    dict["map"] = std::tuple(std::tuple(map->x_first, map->x_last, map->columns),
                             std::tuple(map->y_first, map->y_last, map->rows), map->values,
                             dict_of(map->scale));
  }
  return dict;
}

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load, Unlocked())
      .def_static("parse", &Model::parse, Unlocked())
      .def("with_overrides", &Model::with_overrides, Unlocked())
      .def(
          "with_layers",
          [](const Model& model, const Layers& given, const std::string& activation) {
            std::vector<Dense> layers;
            layers.reserve(given.size());
            for (const auto& [weights, biases] : given) layers.push_back({weights, biases});
            return model.with_layers(layers, activation);
          },
          Unlocked())
      .def("with_points", &Model::with_points, Unlocked())
      .def("with_starts", &Model::with_starts, Unlocked())
      .def("save", &Model::save, Unlocked())
      .def("parameters", [](const Model& model) { return model.parameters(); })
      .def("loss", &Model::loss, Unlocked())
      .def("curvature_product", &Model::curvature_product, Unlocked())
      .def("domain",
           [](const Model& model) {
             nb::dict bounds;
             for (const auto& [name, low, high] : model.domain())
               bounds[name.c_str()] = std::pair(low, high);
             return bounds;
           })
      .def("unknowns", &Model::unknowns)
      .def("coefficients", &Model::coefficients)
      .def("activation", &Model::activation)
      .def("layers",
           [](const Model& model) {
             Layers layers;
             for (const auto& [weights, biases] : model.layers())
               layers.emplace_back(weights, biases);
             return layers;
           })
      .def("inputs", &Model::inputs, Unlocked())
      .def("has_features", &Model::has_features)
      .def("values", &Model::values, Unlocked())
      .def("exact", &Model::exact, Unlocked());
}

void bind_job(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_ro("json", &Report::json)
      .def_ro("csv", &Report::csv)
      .def("models", [](const Report& report) { return report.models; })
      .def("panels", [](const Report& report) {
        nb::list panels;
        for (const Figure& figure : report.figures) {
          for (const Panel& panel : figure.panels) panels.append(dict_of(panel));
        }
        return panels;
      });

  nb::class_<Job>(module, "Job")
      .def(nb::init<>())
      .def("share", [](const Job& job) { return job.share.load(); })
      .def("stop", [](Job& job) { job.stop.request_stop(); })
      .def(
          "stability",
          [](Job& job, const Model& model) {
            return job([&](const Progress&) { return model.stability(); });
          },
          Unlocked())
      .def(
          "analyze",
          [](Job& job, const Model& model, bool density) {
            return job([&](const Progress& progress) { return analyze(model, density, progress); });
          },
          Unlocked())
      .def(
          "run",
          [](Job& job, const Model& model, bool record, const Texts& measures) {
            return job(
                [&](const Progress& progress) { return run(model, record, measures, progress); });
          },
          Unlocked())
      .def(
          "solve",
          [](Job& job, const Model& model, double seconds) {
            return job([&](const Progress& progress) { return solve(model, seconds, progress); });
          },
          Unlocked())
      .def(
          "advise",
          [](Job& job, const Model& model) {
            return job([&](const Progress& progress) { return advise(model, progress); });
          },
          Unlocked())
      .def(
          "diagnose",
          [](Job& job, const Model& model) {
            return job([&](const Progress& progress) { return diagnose(model, progress); });
          },
          Unlocked())
      .def(
          "study",
          [](Job& job, const std::string& name, const std::string& toml, const Model* model,
             const Texts& overrides, const std::string& directory) {
            return job([&](const Progress& progress) {
              return study(name.empty() ? Source{"", toml} : load_source("studies", name), model,
                           overrides, directory, progress);
            });
          },
          "name"_a, "toml"_a, "model"_a.none(), "overrides"_a, "directory"_a, Unlocked());
}

}  // namespace
}  // namespace pinnscope::facade

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own
  using namespace pinnscope;
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<Cancelled> cancelled(module, "Cancelled");
  facade::bind_model(module);
  facade::bind_job(module);
  module.def("top_eigenpair", &facade::top_eigenpair);
  module.def("save_text", &facade::save_text);
  module.def("overrides_in", &facade::overrides_in);
}
