#include "kernels/onednn.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "cases/primitives/tags.hpp"
#include "probes/process/loaded_code.hpp"

namespace backlash::kernels {
namespace {

bool can_be_blocked(const Dims& dims) {
    return dims.size() >= 3 && dims.size() <= 5;
}

}  // namespace

Library loaded_library() {
    const LibraryFacts facts = library_facts();
    Library library{.name = "oneDNN",
                    .version = fmt::format("{}.{}.{}", facts.major, facts.minor, facts.patch),
                    .isa = facts.isa};
    if (!facts.has_openmp) throw MeasurementError(unsupported_threading(facts.threading));
    if (const auto objects = probes::loaded_objects({"libdnnl"}); !objects.empty()) {
        library.path = objects.front().path;
        library.build_id = objects.front().build_id;
    }
    // By name, since the address of the function as this program sees it may be that of a stub.
    if (const void* function = dlsym(RTLD_NEXT, "dnnl_status2str")) {
        library.optimised = probes::is_optimised(function);
    }
    return library;
}

void require_data_type(DataType type) {
    if (type == DataType::f32) return;
    try {
        const MemoryDesc square = laid_out({32, 32}, type, Layout::nchw);
        describe({LayerKind::matmul}, {{Arg::src, square}, {Arg::weights, square}, {Arg::dst, square}});
    } catch (const Refusal&) {
        throw Unsupported("oneDNN {} has no {} arithmetic on this CPU ({})", loaded_library().version,
                          name_of(type), library_facts().isa);
    }
}

std::vector<std::size_t> axis_order(std::size_t rank, Layout layout) {
    std::vector<std::size_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (layout == Layout::nhwc && rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

MemoryDesc with_axis_order(const Dims& dims, DataType type, const std::vector<std::size_t>& order) {
    return {dims, type, dense_strides(dims, order)};
}

MemoryDesc laid_out(const Dims& dims, DataType type, Layout layout) {
    if (layout == Layout::any) return {dims, type, "any"};
    if (layout == Layout::nchw || layout == Layout::nhwc || dims.size() < 3) {
        return with_axis_order(dims, type, axis_order(dims.size(), layout));
    }
    if (!can_be_blocked(dims)) throw Unsupported(name_of(layout) + " needs a tensor of 3 to 5 axes");
    return {dims, type, tag_for_rank(benchdnn_tag(layout), dims.size()).value()};
}

Operands with_gradients(Operands operands) {
    for (const auto& [argument, desc] : Operands(operands)) operands[diff(argument.tensor)] = desc;
    return operands;
}

std::string layout_name(const MemoryDesc& desc) {
    const Dims dims = desc.dims();
    for (const Layout layout : {Layout::nchw, Layout::nhwc, Layout::blocked16, Layout::blocked8}) {
        if (desc == laid_out(dims, desc.type(), layout)) return name_of(layout);
        if (layout == Layout::nhwc && !can_be_blocked(dims)) break;
    }
    return "other";
}

}  // namespace backlash::kernels
