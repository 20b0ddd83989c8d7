#include "experiments/profile/probing.hpp"

#include "base/text.hpp"
#include "experiments/process/preloading.hpp"
#include "probes/preload/mailbox.hpp"
#include "probes/process/installation.hpp"
#include "probes/profiler/address_space.hpp"
#include "readers/log_reader.hpp"

namespace backlash::experiments {
namespace {

constexpr const char* jit_variable = "ONEDNN_JIT_PROFILE";

}  // namespace

void add_probes(Environment& environment, const std::string& mailbox) {
    preload_probe(environment);
    environment[probes::mailbox_variable] = mailbox;
    put_first(environment, "PYTHONPATH", probes::installation::python_module());
    for (const char* list : {"LD_PRELOAD", "PYTHONPATH"}) {
        const std::string ours = split(environment.at(list).value(), ':').front();
        environment[std::string(probes::kept_item_prefix) + list] = ours;
    }
}

void add_profiler(Environment& environment, const std::string& mailbox) {
    add_probes(environment, mailbox);
    for (const char* variable : {jit_variable, "DNNL_JIT_PROFILE"}) {
        if (std::getenv(jit_variable) == nullptr) environment[variable] = "2";
    }
}

void remove_perf_map(pid_t process) {
    std::error_code ignored;
    if (std::getenv(jit_variable) == nullptr) std::filesystem::remove(probes::perf_map_of(process), ignored);
}

std::int64_t sample_period_ns(std::int64_t wanted_ns, std::size_t cpus) {
    constexpr std::int64_t ns_for_each_cpu = 500'000;
    return std::max(wanted_ns, ns_for_each_cpu * static_cast<std::int64_t>(cpus));
}

std::vector<LoggedCase> primitives_of(const message::Layer& layer) {
    if (layer.kernels.empty()) return {};
    readers::LogReader reader({});
    readers::LineSplitter splitter([&](const readers::Line& line) { reader.read(line); });
    splitter.feed(layer.kernels);
    return reader.finish("").cases;
}

}  // namespace backlash::experiments
