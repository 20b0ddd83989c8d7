#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cases/problem.hpp"
#include "cases/variant.hpp"

namespace backlash::inline cases {

namespace pass {
inline constexpr const char* fwd = "fwd";
inline constexpr const char* bwd_data = "bwd_data";
inline constexpr const char* bwd_weights = "bwd_weights";
inline constexpr const char* bwd = "bwd";
/// Before a pass's name, for the time that it takes to create.
inline constexpr std::string_view creation = "create_";

/// "backward weights" for bwd_weights.
std::string in_words(std::string_view name);

/// The same, or "it" for a benchmark that has no passes.
std::string as_subject(std::string_view name);
}  // namespace pass

/// What one execution of a pass has to do at the least.
struct Work {
    double flops = 0;
    double bytes = 0;
    std::string benchdnn;  // a layer's arguments but for driver, mode and data type; a primitive's direction
    const char* other_driver = nullptr;  // where the kind's own has no such pass
};

/// `kind:descriptor[,option=value...]`: a layer's training step or, with `dir`, primitives as benchdnn has
/// them.
struct Case {
    std::string id;          // as typed
    std::string descriptor;  // without its name
    std::string name;
    std::int64_t repeats = 1;    // how often a network has this layer
    Named<std::string> options;  // those that were typed, each in its one spelling

    Problem problem;
    Variant variant;
    Named<Work> passes;
    double tensor_bytes = 0;  // all tensors and gradients; a run needs at least this much memory

    bool is_layer() const { return problem.primitives.empty(); }

    /// This case without its name and with further options, which replace those of the same name. Throws
    /// InputError if they do not apply.
    Case with(const Named<std::string>& changes) const;
};

/// Throws InputError, with the position and the fix, for a malformed or impossible case.
Case parse_case(std::string_view text);
std::optional<Case> try_parse_case(std::string_view text);
/// Why it is no case, in one line. Nothing if it is one.
std::optional<std::string> obstacle_to(std::string_view text);

/// The case of an id that is kept as text beside it. It is parsed on first use, since most problems of a long
/// log never need it, and later copies share it.
class LazyCase {
public:
    /// Throws as `parse_case` does.
    const Case& get(const std::string& id) const;
    /// Null if the id is no case.
    const Case* try_get(const std::string& id) const;

private:
    mutable std::shared_ptr<const Case> value_;
    mutable bool is_refused_ = false;
};

/// The keys and values of a descriptor such as mb4ic32, which need not be that of a case. None for 64x128.
Named<std::string> descriptor_keys(std::string_view descriptor);

/// For a broadcast, the elementwise case with the same output.
std::optional<Case> elementwise_baseline(const Case& layer);

/// Why a case that needs that much memory cannot run, if so.
std::optional<std::string> memory_obstacle(double needed_bytes, std::optional<double> available_bytes);
bool is_memory_obstacle(std::string_view reason);

/// The command that runs one pass in the benchdnn of that major version of oneDNN.
std::string benchdnn_command(const Case& layer, std::string_view pass, int major_version);

}  // namespace backlash::inline cases
