#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"
#include "cases/shapes.hpp"

namespace backlash::inline cases {

namespace pass {
inline constexpr const char* fwd = "fwd";
inline constexpr const char* bwd_data = "bwd_data";
inline constexpr const char* bwd_weights = "bwd_weights";
inline constexpr const char* bwd = "bwd";

/// "backward weights" for bwd_weights.
std::string in_words(std::string_view name);

/// The same, or "it" for a benchmark that has no passes.
std::string as_subject(std::string_view name);
}  // namespace pass

/// What one execution of a pass has to do at the least.
struct Work {
    double flops = 0;
    double bytes = 0;
    std::string benchdnn;  // the arguments, but for mode and data type, with which benchdnn runs it
};

/// Another way to compute the same layer, which the search for a remedy can try.
struct Rewrite {
    Named<std::string> options;      // added to the case
    std::string summary;             // what the user would do, as an imperative
    std::vector<std::string> helps;  // the passes that it changes; empty for all
};

/// One layer to measure: `kind:descriptor[,option=value...]`.
struct Case {
    std::string id;  // as typed
    std::string kind;
    std::string descriptor;  // without its name
    std::string name;
    std::int64_t repeats = 1;  // how often a network has this layer
    Named<std::string> options;

    Shape shape;
    std::int64_t batch = 0;
    std::string algorithm;
    DataType type = DataType::f32;
    Layout layout = Layout::any;

    Named<Work> passes;
    double tensor_bytes = 0;  // all tensors and gradients; a run needs at least this much memory
    std::vector<Rewrite> rewrites;
    std::optional<std::string> twin;  // for a broadcast, the elementwise case with the same output

    /// The value of `pass.key`, or else of `key`.
    std::optional<std::string> option(std::string_view pass, std::string_view key) const;
    /// The layout that a pass computes in, where it is not the one that the activations are kept in.
    std::optional<Layout> via(std::string_view pass) const;
    /// The id of this case with further options, which replace those of the same name.
    std::string with(const Named<std::string>& changes) const;
    double element_bytes() const { return type == DataType::f32 ? 4 : 2; }
};

/// Throws InputError, with the position and the fix, for a malformed or impossible case.
Case parse_case(std::string_view text);
std::optional<Case> try_parse_case(std::string_view text);

std::vector<std::string> layer_kinds();

/// Why a case that needs that much memory cannot run, if so.
std::optional<std::string> memory_obstacle(double needed_bytes, std::optional<double> available_bytes);
bool is_memory_obstacle(std::string_view reason);

/// The command that runs one pass in the benchdnn of that major version of oneDNN.
std::string benchdnn_command(const Case& layer, std::string_view pass, int major_version);

}  // namespace backlash::inline cases
