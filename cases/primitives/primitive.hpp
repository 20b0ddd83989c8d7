#pragma once

#include <map>

#include "cases/primitives/op_desc.hpp"

namespace backlash::inline cases {

struct ValueRange {
    float low = -1;
    float high = 1;
    float step = 0;  // of which all are multiples, if any
};

struct StatedTensor {
    Dims dims;
    DataType type = DataType::f32;
    std::string tag = "any";  // or the letters of its axes, as in acdb and aBcd16b
    Dims strides;             // in place of a tag
    int runtime_axes = 0;     // a mask
    ValueRange range;

    double bytes() const { return bytes_in(type) * element_count(dims); }
};

/// One primitive, as benchdnn puts it to oneDNN. A backward one has the tensors of its forward pass too.
struct StatedPrimitive {
    OpDesc op;
    std::map<Argument, StatedTensor> tensors;
    bool is_in_place = false;
};

/// "src", "diff_weights", "dst_scales", "post_op1".
std::string tensor_name(const Argument& argument, LayerKind kind = LayerKind::conv);

}  // namespace backlash::inline cases
