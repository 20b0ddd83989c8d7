#pragma once

// The models that are trained. Each is a chain of cases, so any layer of one can be given to `run`.

#include "cases/training/job.hpp"

namespace backlash::inline cases {

struct Geometry {
    std::int64_t batch = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t classes = 0;
};

struct ModelLayer {
    std::string name;
    Case case_;
    std::optional<std::size_t> shortcut;  // an earlier layer, whose input is added to this one's output
    std::string output = "dst";           // the tensor that the next layer reads
    std::optional<std::size_t> source;    // the layer whose output it reads, if not the one before
    std::optional<std::size_t> operand;   // a layer whose output stands in for its weights
};

struct Model {
    Optimizer optimizer;
    double rate;
    std::int64_t batch;
    /// Throws InputError if the images are too small.
    std::vector<ModelLayer> (*layers)(const Geometry&);
};

const Named<Model>& models();

/// The model's own rate with its own optimiser, and otherwise the one that is usual for the optimiser.
double default_rate(const Model& model, Optimizer optimizer);

}  // namespace backlash::inline cases
