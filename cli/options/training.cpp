#include "cli/options/training.hpp"

#include <algorithm>
#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/training/dataset.hpp"
#include "cases/training/model_case.hpp"
#include "cases/training/models.hpp"
#include "cli/terminal.hpp"
#include "probes/machine/system.hpp"

namespace backlash::cli {
namespace {

std::vector<Option> training_options() {
    return {{"optimizer", "NAME", either(names_of<Optimizer>()) + " (default: the model's own)"},
            {"rate", "NUMBER", "the learning rate"},
            {"batch", "N", "default: 64 for lenet, else 32"},
            {"data", "DIR|synthetic", "MNIST-format files (default: Debian's Fashion-MNIST)"},
            {"vary-shapes", "", "draw each step's batch size from half of --batch to all of it"}};
}

}  // namespace

std::vector<Option> with_training_options(const std::vector<Option>& own) {
    std::vector<Option> options = own;
    const std::vector<Option> training = training_options();
    options.insert(options.begin() + 1, training.begin(), training.end());
    return options;
}

bool has_training_options(const Arguments& arguments) {
    return std::ranges::any_of(training_options(),
                               [&](const Option& option) { return arguments.has(option.name); });
}

void refuse_training_options(const Arguments& arguments, const char* remedy) {
    for (const Option& option : training_options()) {
        if (arguments.has(option.name)) throw InputError("--{} is for a model; {}", option.name, remedy);
    }
}

Job read_model_job(const Arguments& arguments, const std::string& id) {
    std::string changed = id;
    if (const auto optimizer = arguments.choice<Optimizer>("optimizer")) {
        changed += ",optimizer=" + name_of(*optimizer);
    }
    if (const auto rate = arguments.amount("rate")) changed += fmt::format(",rate={}", *rate);
    if (const auto batch = arguments.count("batch")) changed += fmt::format(",batch={}", *batch);
    return job_of_model(arguments.has("vary-shapes") ? changed + ",shapes=varied" : changed);
}

std::string read_data_source(const Arguments& arguments) {
    constexpr const char* debian_data = "/usr/share/datasets/fashion-mnist";
    if (arguments.has("data")) return arguments.text("data");
    if (std::filesystem::exists(debian_data)) return debian_data;
    tell("Debian's dataset-fashion-mnist is not installed, so the data are synthetic.");
    return synthetic_data;
}

void check_model_jobs(const std::vector<Job>& jobs, const std::string& data_source) {
    const Dataset data = load_dataset(data_source);
    for (const Job& job : jobs) {
        if (job.batch > std::ssize(data.train.labels)) {
            throw InputError("--batch is {}, but {} has only {} examples", job.batch, data_source,
                             data.train.labels.size());
        }
        double bytes = 0;
        for (const ModelLayer& layer :
             models().at(job.model).layers({job.batch, data.rows, data.columns, data.classes})) {
            bytes += layer.case_.tensor_bytes;
        }
        if (const auto obstacle = memory_obstacle(bytes, probes::available_memory())) {
            throw InputError(job.model + ": " + *obstacle);
        }
    }
}

}  // namespace backlash::cli
