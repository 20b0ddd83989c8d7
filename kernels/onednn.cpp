#include "kernels/onednn.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "probes/process/loaded_code.hpp"

namespace backlash::kernels {
namespace {

using Tag = dnnl::memory::format_tag;

constexpr std::array library_types{dnnl::memory::data_type::f32, dnnl::memory::data_type::bf16,
                                   dnnl::memory::data_type::f16};

dnnl::memory::data_type to_library(DataType type) {
    return library_types.at(static_cast<std::size_t>(type));
}

bool can_be_blocked(const Dims& dims) {
    return dims.size() >= 3 && dims.size() <= 5;
}

std::string effective_isa() {
    const std::string name = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
    constexpr std::string_view prefix = "cpu_isa_";
    return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

}  // namespace

const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

dnnl::stream& stream() {
    static dnnl::stream in_order(engine());
    return in_order;
}

Library loaded_library() {
    const dnnl_version_t& version = *dnnl_version();
    Library library{.name = "oneDNN",
                    .version = fmt::format("{}.{}.{}", version.major, version.minor, version.patch),
                    .isa = effective_isa()};
    if (version.cpu_runtime != DNNL_RUNTIME_OMP) {
        throw MeasurementError(
            "this oneDNN is threaded with {}, whose threads backlash cannot pin or "
            "count; build it with -DDNNL_CPU_RUNTIME=OMP",
            dnnl_runtime2str(version.cpu_runtime));
    }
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
        describe<dnnl::matmul>(square, square, square);
    } catch (const dnnl::error&) {
        throw Unsupported("oneDNN {} has no {} arithmetic on this CPU ({})", loaded_library().version,
                          name_of(type), effective_isa());
    }
}

std::vector<std::size_t> axis_order(std::size_t rank, Layout layout) {
    std::vector<std::size_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (layout == Layout::nhwc && rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

MemoryDesc with_axis_order(const Dims& dims, DataType type, const std::vector<std::size_t>& order) {
    Dims strides(dims.size());
    std::int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        strides[*axis] = stride;
        stride *= dims[*axis];
    }
    return {dims, to_library(type), strides};
}

MemoryDesc laid_out(const Dims& dims, DataType type, Layout layout) {
    if (layout == Layout::any) return {dims, to_library(type), Tag::any};
    if (layout == Layout::nchw || layout == Layout::nhwc || dims.size() < 3) {
        return with_axis_order(dims, type, axis_order(dims.size(), layout));
    }
    if (!can_be_blocked(dims)) throw Unsupported(name_of(layout) + " needs a tensor of 3 to 5 axes");
    constexpr std::array by_8{Tag::aBc8b, Tag::aBcd8b, Tag::aBcde8b};
    constexpr std::array by_16{Tag::aBc16b, Tag::aBcd16b, Tag::aBcde16b};
    return {dims, to_library(type), (layout == Layout::blocked8 ? by_8 : by_16).at(dims.size() - 3)};
}

Dims dims_of(const MemoryDesc& desc) {
#if DNNL_VERSION_MAJOR >= 3
    return desc.get_dims();
#else
    return desc.dims();
#endif
}

DataType type_of(const MemoryDesc& desc) {
#if DNNL_VERSION_MAJOR >= 3
    const auto type = desc.get_data_type();
#else
    const auto type = desc.data_type();
#endif
    const auto* found = std::ranges::find(library_types, type);
    if (found == library_types.end()) throw std::logic_error("a tensor of a type that is not floating-point");
    return static_cast<DataType>(found - library_types.begin());
}

std::string layout_name(const MemoryDesc& desc) {
    const Dims dims = dims_of(desc);
    for (const Layout layout : {Layout::nchw, Layout::nhwc, Layout::blocked16, Layout::blocked8}) {
        if (desc == laid_out(dims, type_of(desc), layout)) return name_of(layout);
        if (layout == Layout::nhwc && !can_be_blocked(dims)) break;
    }
    return "other";
}

}  // namespace backlash::kernels
