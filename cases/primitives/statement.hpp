#pragma once

#include "cases/case.hpp"
#include "cases/case_reader.hpp"

namespace backlash::inline cases {

/// benchdnn's --dir: D is data, B has a bias, I is inference, and W is weights.
enum class Direction { fwd_d, fwd_b, fwd_i, bwd_d, bwd_w, bwd_wb, bwd_dw };
constexpr auto spellings(Direction) {
    return std::array{"FWD_D", "FWD_B", "FWD_I", "BWD_D", "BWD_W", "BWD_WB", "BWD_DW"};
}

/// Gathers one primitive from benchdnn's options, with its defaults.
class Statement {
public:
    Statement(CaseReader& case_reader, LayerKind kind, Direction chosen);

    /// One for each of `count` tensors, from a list such as u8:s8:f32 or from one for all.
    std::vector<std::string> each(const std::string& option, std::size_t count, const std::string& usual);
    std::vector<DataType> types(const std::string& option, std::size_t count);
    /// Nothing for `undef`, and where it is not given.
    std::optional<DataType> type(const std::string& option);
    DataType type_named(const std::string& option, const std::string& name) const;
    std::string tag(const std::string& option, const std::string& usual) {
        return each(option, 1, usual).front();
    }
    bool flag(const std::string& option, bool usual = false);
    /// The `flags` option, of which each letter must be among those.
    std::string letters(std::string_view allowed);

    StatedTensor& add(Argument argument, const Dims& dims, DataType type, const std::string& tag);
    /// In a backward pass, adds the gradient of a tensor that was added.
    void add_gradient(Arg of, const std::optional<std::string>& tag = {});
    /// Reads the `strides` of those tensors, which hold for their gradients too.
    void read_strides(const std::vector<Arg>& of);
    void read_in_place() { primitive.is_in_place = flag("inplace"); }

    CaseReader& reader;
    Direction direction;
    StatedPrimitive primitive;
    OpDesc& op = primitive.op;
    Shape shape;
    double flops = 0;
};

/// Reads a case that has `dir`: a primitive for each direction.
void state_primitives(CaseReader& reader, Case& layer);

/// Reads the `attr-` options, once the tensors are known.
void read_attributes(Statement& statement);

/// oneDNN's name for one of benchdnn's, such as eltwise_relu_use_dst_for_bwd for relu_dst.
std::optional<std::string> eltwise_algorithm(const std::string& name);
std::optional<std::string> binary_algorithm(const std::string& name);

}  // namespace backlash::inline cases
