#include "cases/training/model_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/training/models.hpp"

namespace backlash::inline cases {
namespace {

bool take_model_option(const std::string& option, Job& job) {
    const std::size_t equals = std::min(option.find('='), option.size());
    const std::string key = option.substr(0, equals);
    const std::string value = option.substr(std::min(equals + 1, option.size()));
    if (key == "rate") return (job.rate = to_number(value).value_or(0)) > 0 && std::isfinite(job.rate);
    if (key == "batch") return (job.batch = to_integer(value).value_or(0)) > 0;
    if (key == "shapes") return job.vary_shapes = value == "varied";
    const auto optimizer = key == "optimizer" ? from_name<Optimizer>(value) : std::nullopt;
    job.optimizer = optimizer.value_or(job.optimizer);
    return optimizer.has_value();
}

}  // namespace

bool is_model(const std::string& id) {
    const std::vector<std::string> pieces = split(id, ',');
    Job job;
    return models().contains(pieces.front()) &&
           std::all_of(pieces.begin() + 1, pieces.end(),
                       [&](const std::string& option) { return take_model_option(option, job); });
}

Job job_of_model(const std::string& id) {
    const std::vector<std::string> pieces = split(id, ',');
    if (!models().contains(pieces.front())) {
        throw InputError("the model cannot be '{}'; use {}", pieces.front(), either(models().names()));
    }
    const Model& model = models().at(pieces.front());
    Job job{.model = pieces.front(), .optimizer = model.optimizer, .batch = model.batch};
    for (const std::string& option : std::span(pieces).subspan(1)) {
        if (take_model_option(option, job)) continue;
        throw InputError(
            "{} cannot have '{}'; a model takes optimizer={}, rate=NUMBER, batch=N and shapes=varied", id,
            option, join(names_of<Optimizer>(), "|"));
    }
    if (job.rate == 0) job.rate = default_rate(model, job.optimizer);
    if (job.batch == 1 && job.vary_shapes) {
        throw InputError("a batch of 1 cannot vary; give a larger --batch");
    }
    return job;
}

std::string id_of_model(const Job& job) {
    const Model& model = models().at(job.model);
    std::string id = job.model;
    if (job.optimizer != model.optimizer) id += ",optimizer=" + name_of(job.optimizer);
    if (job.rate != default_rate(model, job.optimizer)) id += fmt::format(",rate={}", job.rate);
    if (job.batch != model.batch) id += fmt::format(",batch={}", job.batch);
    return job.vary_shapes ? id + ",shapes=varied" : id;
}

}  // namespace backlash::inline cases
