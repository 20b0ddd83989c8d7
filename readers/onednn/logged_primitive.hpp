#pragma once

#include "base/fields.hpp"
#include "cases/layer_kind.hpp"
#include "readers/onednn/verbose_line.hpp"

namespace backlash::readers {

struct LoggedTensor {
    std::string name;  // src, wei, bia or dst, whatever the version calls it; a gradient has its tensor's
    std::string type = "f32";
    std::string tag;
    bool was_chosen = false;  // by oneDNN, for format_tag::any
    std::string strides;
    std::string extra;  // such as the compensation of int8 weights, or the mask of a bias
    bool is_gradient = false;
};

/// A verbose line's fields, taken apart.
struct LoggedPrimitive {
    explicit LoggedPrimitive(const Primitive& fields);

    /// The first of that name, which may be a gradient. Null if the primitive has none.
    const LoggedTensor* tensor(std::string_view wanted) const;
    std::vector<LoggedTensor> activations() const;
    std::string detail(std::string_view key) const { return details.value_or(key, ""); }
    /// "conv:mb1ic3...", spelled alike for every version so that two logs can be compared.
    std::string problem() const { return (kind ? name_of(*kind) : name) + ":" + descriptor; }
    std::string pass() const;

    /// As benchdnn's --dir.
    std::string direction() const;
    /// The other options of the case that is exactly this primitive, each after a comma.
    std::string options() const;
    std::string exact_id() const { return problem() + ",dir=" + direction() + options(); }

    std::string name;
    std::optional<LayerKind> kind;
    std::string engine;
    std::string propagation;
    std::string descriptor;
    std::vector<LoggedTensor> tensors;
    Named<std::string> details;  // its attributes under benchdnn's names, and its auxiliary field
};

}  // namespace backlash::readers
