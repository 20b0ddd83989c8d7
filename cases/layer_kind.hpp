#pragma once

// The kinds of layer, and all that code outside a kind's own files needs to know of one.

#include <string_view>

#include "cases/shapes.hpp"

namespace backlash::inline cases {

enum class LayerKind {
    conv,
    deconv,
    ip,
    matmul,
    rnn,
    binary,
    pool,
    bnorm,
    lnorm,
    eltwise,
    softmax,
    reorder,
    sum,
    concat
};
inline constexpr std::size_t layer_kind_count = static_cast<std::size_t>(LayerKind::concat) + 1;
std::array<const char*, layer_kind_count> spellings(LayerKind);

/// What it means that a pass runs on GEMM.
enum class GemmUse {
    fallback,
    natural,  // the layer is a product of matrices
    hidden    // what is called ref runs GEMM or other primitives inside
};

/// benchdnn's flags for a data type. {0} is the type, and {1} the configuration with it for every tensor.
struct BenchdnnTypeFlags {
    const char* since_v3;
    const char* before_v3;
};

class CaseReader;
class Statement;
struct Case;

struct KindTraits {
    const char* name;       // in a case, and of benchdnn's driver
    const char* primitive;  // in oneDNN's verbose log
    /// Reads the descriptor and the kind's own options, and fills in the problem, the variant and the passes.
    /// Null for a kind that is no layer of its own.
    void (*describe)(CaseReader&, Case&);
    /// Reads the descriptor and benchdnn's options for the kind, as one primitive.
    void (*state)(Statement&);
    std::string_view directions;  // that it has, with benchdnn's default first
    BenchdnnTypeFlags type_flags;
    Layout default_layout = Layout::any;  // another, where the primitive cannot choose one
    bool has_shared_layout = true;        // one layout describes both its input and its output in a log
    bool splits_backward = false;         // into data and weights
    GemmUse gemm = GemmUse::fallback;
    /// A pattern for its files in oneDNN. Empty where other primitives run this one, and would quietly take a
    /// slower path without it.
    std::string_view onednn_sources;
};

const KindTraits& traits_of(LayerKind kind);
std::string usual_direction(LayerKind kind);

}  // namespace backlash::inline cases
