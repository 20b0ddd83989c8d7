#pragma once

#include <fmt/core.h>

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct ProfileWording {
    Words operator()(seen::ProfileRemark remark) const {
        using enum seen::ProfileRemark;
        switch (remark) {
            case no_samples:
                return {
                    "samples: the job hardly ran, or is static or setuid, which without perf events cannot "
                    "be sampled"};
            case no_python: return {"lines of Python, phases and layers: no Python ran"};
            case python_not_reached:
                return {
                    "lines of Python, phases and layers: they need CPython 3.9 or later with ctypes, without "
                    "-I, -E or -S, and with our PYTHONPATH"};
            case no_probe:
                return {
                    "lines of Python, phases and layers: they need a job that backlash starts. oneDNN names "
                    "its kernels "
                    "only in a job that has ONEDNN_JIT_PROFILE=2"};
            case no_torch: return {"phases and layers: the job did not import PyTorch"};
            case no_steps:
                return {
                    R"(steps: no optimiser stepped and no progress was printed; mark each with access("backlash:step", 0))"};
            case no_optimizer:
                return {
                    "the update: no optimiser of PyTorch's was seen to step, so each backward pass counts as "
                    "a step"};
            case compiled:
                return {
                    "layers: torch.compile has fused them. All between a batch and its backward pass counts "
                    "as forward"};
            case old_torch: return {"layers: they need PyTorch 2.1 or later"};
            case short_of_steps:
                return {"gaps: they need the layers timed in six steps; give a longer --duration"};
            case needs_network:
                return {
                    "the network, which the job seems to have asked for: give it with --network, or with "
                    "--in-place for a socket file"};
            case needs_own_files:
                return {
                    "a file that the job could not write in its private view: --in-place gives it your own"};
        }
        return {};
    }

    Words operator()(const seen::Hotspot& it) const {
        return {fmt::format("{} {} {} of {}", in_words(it.place), it.waits ? "waits for" : "takes",
                            percent(it.share),
                            it.has_steps ? "the step, outside of the model's kernels" : "the time")};
    }

    Words operator()(const seen::LoaderWait& it) const {
        return {
            fmt::format("the job waits for its data for {} of the step", percent(it.share)),
            it.has_workers
                ? "give the DataLoader more workers if there are cores for them, or make each sample cheaper"
                : "give the DataLoader workers, or make each sample cheaper"};
    }

    Words operator()(const seen::Unnamed& it) const {
        std::vector<std::string> places = it.libraries;
        std::ranges::replace(places, std::string(), std::string("generated code"));
        return {
            fmt::format("names for {} of the samples: there are no symbols{}; install debug symbols, or "
                        "build without stripping",
                        percent(it.share), places.empty() ? "" : " for " + listed(places))};
    }

    Words operator()(const seen::ModuleFault& it) const {
        return {"phases and layers: our module met a fault, and withdrew from the job: " + it.error};
    }

    Words operator()(const seen::LostSamples& it) const {
        return {counted(it.count, "sample") + ": backlash fell behind"};
    }
};

}  // namespace backlash::reports
