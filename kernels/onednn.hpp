#pragma once

// One way to talk to oneDNN 2.x and 3.x.

#include <oneapi/dnnl/dnnl.hpp>

#include <memory>
#include <string>
#include <vector>

#include "cases/shapes.hpp"
#include "records/samples/machine.hpp"

namespace backlash::kernels {

using MemoryDesc = dnnl::memory::desc;

inline constexpr auto training = dnnl::prop_kind::forward_training;

const dnnl::engine& engine();
dnnl::stream& stream();

/// Throws MeasurementError unless the library is threaded with OpenMP.
Library loaded_library();

/// Throws Unsupported where the library has no arithmetic in that type on this CPU.
void require_data_type(DataType type);

/// A tensor of any rank in a layout; `any` leaves the choice to a primitive.
MemoryDesc laid_out(const Dims& dims, DataType type, Layout layout);
/// A dense tensor whose axes lie in memory in this order, outermost first.
MemoryDesc with_axis_order(const Dims& dims, DataType type, const std::vector<std::size_t>& order);
/// The order of the axes in nchw or nhwc.
std::vector<std::size_t> axis_order(std::size_t rank, Layout layout);

Dims dims_of(const MemoryDesc& desc);
DataType type_of(const MemoryDesc& desc);
/// "nchw", "nChw16c" and so on; "other" for a layout that cases cannot name.
std::string layout_name(const MemoryDesc& desc);

/// A primitive descriptor, together with what it keeps raw pointers to. `next_impl` crashes without those.
struct Descriptor {
    dnnl::primitive_desc pd;
    std::vector<std::shared_ptr<const void>> borrowed;

    MemoryDesc argument(int id) const { return pd.query_md(dnnl::query::exec_arg_md, id); }
    std::string impl() const { return pd.impl_info_str(); }
};

template <class Primitive, class... Arguments>
Descriptor describe(const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
    return {typename Primitive::primitive_desc(engine(), arguments...), {}};
#else
    const auto operation = std::make_shared<typename Primitive::desc>(arguments...);
    return {typename Primitive::primitive_desc(*operation, engine()), {operation}};
#endif
}

template <class Backward, class Forward, class... Arguments>
Descriptor describe_backward(const Descriptor& forward, const Arguments&... arguments) {
    const auto hint = std::make_shared<typename Forward::primitive_desc>(forward.pd.get());
#if DNNL_VERSION_MAJOR >= 3
    return {typename Backward::primitive_desc(engine(), arguments..., *hint), {hint}};
#else
    const auto operation = std::make_shared<typename Backward::desc>(arguments...);
    return {typename Backward::primitive_desc(*operation, engine(), *hint), {operation, hint}};
#endif
}

}  // namespace backlash::kernels

/// An argument that only 3.x takes, with its comma: most are the descriptor of a destination.
#if DNNL_VERSION_MAJOR >= 3
#define SINCE_V3(argument) argument,
#else
#define SINCE_V3(argument)
#endif
