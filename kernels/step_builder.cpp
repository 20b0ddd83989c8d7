#include "kernels/step_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "probes/machine/system.hpp"

namespace backlash::kernels {
namespace {

std::int64_t creations = 0;

bool fits(const Tensor& tensor, const MemoryDesc& wanted) {
    return wanted.is_zero() || tensor.desc() == wanted;
}

/// Where a tensor lies in a copy of it with more channels.
Tensor corner_of(const Tensor& padded, const Tensor& tensor) {
    return padded.part(tensor.dims(), Dims(tensor.dims().size(), 0));
}

MemoryDesc padded_staging(const MemoryDesc& wanted) {
    return laid_out(dims_of(wanted), type_of(wanted), Layout::nhwc);
}

std::string describe_copy(const Tensor& from, const Tensor& to) {
    const std::string source = layout_name(from.desc());
    const std::string target = layout_name(to.desc());
    if (source == "other" || target == "other" || source == target) return from.name;
    return fmt::format("{} from {} to {}", from.name, source, target);
}

}  // namespace

std::int64_t primitives_created() {
    return creations;
}

StepBuilder::StepBuilder(const Case& layer, Surroundings* surroundings)
    : layer_(layer),
      surroundings_(surroundings),
      available_bytes_(surroundings == nullptr ? probes::available_memory() : std::nullopt) {
    // Sizes far beyond memory can overflow inside oneDNN, so they must not reach it.
    reserve(layer.tensor_bytes);
    reserved_bytes_ = 0;
}

void StepBuilder::reserve(double bytes) {
    reserved_bytes_ += bytes;
    // Filling or reading a tensor takes a plain f32 copy of it.
    const double needed = reserved_bytes_ + largest_bytes_ * sizeof(float) / layer_.problem.element_bytes();
    if (const auto obstacle = memory_obstacle(needed, available_bytes_)) throw Unsupported(*obstacle);
}

Tensor StepBuilder::allocate(const std::string& name, const MemoryDesc& desc) {
    const auto bytes = static_cast<double>(desc.get_size());
    largest_bytes_ = std::max(largest_bytes_, bytes);
    reserve(bytes);
    return {name, parts_->buffers.emplace_back(desc, engine())};
}

Tensor StepBuilder::input(const std::string& name, const MemoryDesc& desc, ValueRange range) {
    if (surroundings_ != nullptr) return surroundings_->input(name, desc, range);
    const Tensor& tensor = parts_->inputs.emplace_back(allocate(name, desc));
    initialisers_.emplace_back([=] { fill(tensor, range); });
    return tensor;
}

Tensor StepBuilder::result(const std::string& name, const MemoryDesc& desc) {
    if (surroundings_ != nullptr) return surroundings_->result(name, desc);
    return parts_->results.emplace_back(scratch(name, desc));
}

Tensor StepBuilder::scratch(const std::string& name, const MemoryDesc& desc) {
    if (surroundings_ != nullptr) return surroundings_->scratch(desc);
    Tensor tensor = allocate(name, desc);
    initialisers_.emplace_back([=] { clear(tensor); });
    return tensor;
}

Tensor StepBuilder::constant(const std::string& name, const MemoryDesc& desc, float value) {
    Tensor tensor = allocate(name, desc);
    initialisers_.emplace_back([=] { fill(tensor, {value, value}); });
    return tensor;
}

void StepBuilder::begin(const std::string& pass) {
    end_pass();
    if (std::getenv("ONEDNN_VERBOSE") != nullptr) fmt::print("{}{}\n", pass_marker, pass);
    parts_->passes.push_back({.name = pass});
    pass_watch_ = {};
}

void StepBuilder::end_pass() {
    if (!parts_->passes.empty()) current().plan.create_ms = pass_watch_.ms();
}

Descriptor StepBuilder::select(Descriptor descriptor) {
    if (const auto& wanted = variant().passes.at(current().name).impl) {
        std::vector<std::string> offered;
        while (offered.emplace_back(descriptor.impl()) != *wanted) {
            if (descriptor.pd.next_impl()) continue;
            throw Unsupported("oneDNN has no {} for {}; it has {}", *wanted, pass::in_words(current().name),
                              listed(offered));
        }
    }
    current().selected = descriptor;
    return descriptor;
}

Tensor StepBuilder::staged_for_reading(const Tensor& kept, const MemoryDesc& wanted) {
    if (fits(kept, wanted)) return kept;
    for (const Conversion& earlier : conversions_) {
        if (earlier.kept.memory == kept.memory && earlier.converted.desc() == wanted) {
            return earlier.converted;
        }
    }
    Tensor source = kept;
    if (kept.dims() != dims_of(wanted)) {
        source = scratch(kept.name, padded_staging(wanted));
        copy(kept, corner_of(source, kept), Role::reorder);
    }
    Tensor converted = source;
    if (!fits(source, wanted)) {
        converted = scratch(kept.name, wanted);
        copy(source, converted, Role::reorder);
    }
    conversions_.push_back({kept, converted});
    return converted;
}

Tensor StepBuilder::staged_for_writing(const Tensor& kept, const MemoryDesc& wanted) {
    if (fits(kept, wanted)) return kept;
    Tensor written = scratch(kept.name, wanted);
    Tensor source = written;
    if (kept.dims() != dims_of(wanted)) {
        if (!fits(written, padded_staging(wanted))) {
            source = scratch(kept.name, padded_staging(wanted));
            pending_copies_.emplace_back(written, source);
        }
        source = corner_of(source, kept);
    }
    pending_copies_.emplace_back(source, kept);
    conversions_.push_back({kept, written});
    return written;
}

void StepBuilder::run(const Descriptor& descriptor, const Bindings& reads, const Bindings& writes) {
    Bindings arguments;
    for (const auto& [id, tensor] : reads) {
        arguments.emplace_back(id, staged_for_reading(tensor, descriptor.argument(id)));
    }
    for (const auto& [id, tensor] : writes) {
        arguments.emplace_back(id, staged_for_writing(tensor, descriptor.argument(id)));
    }
    if (!current().plan.layout) current().plan.layout = layout_name(arguments.front().second.desc());
    add_primitive(descriptor.pd, arguments, Role::kernel);
    for (const auto& [from, to] : std::exchange(pending_copies_, {})) copy(from, to, Role::reorder);
}

void StepBuilder::copy(const Tensor& from, const Tensor& to, Role role) {
    if (role == Role::reorder) current().plan.reorders.push_back(describe_copy(from, to));
    add_primitive(dnnl::reorder::primitive_desc(from.memory, to.memory),
                  {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}, role);
}

void StepBuilder::add_primitive(const dnnl::primitive_desc_base& descriptor, const Bindings& arguments,
                                Role role) {
    reserve(static_cast<double>(descriptor.query_s64(dnnl::query::memory_consumption_s64)));
    ++creations;
    std::string& impls = current().plan.impl;
    if (const std::string impl = descriptor.impl_info_str();
        role == Role::kernel && !is_one_of(impl, words(impls))) {
        impls += impls.empty() ? impl : " " + impl;
    }
    // Through the C interface, since the C++ one allocates a list of the arguments on every call.
    std::vector<dnnl_exec_arg_t> list;
    for (const auto& [id, tensor] : arguments) list.push_back({id, tensor.memory.get()});
    add(role, [primitive = dnnl::primitive(descriptor.get()), list, kept_alive = arguments] {
        dnnl::error::wrap_c_api(dnnl_primitive_execute(primitive.get(), stream().get(),
                                                       static_cast<int>(list.size()), list.data()),
                                "could not execute a primitive");
    });
}

void StepBuilder::add(Role role, std::function<void()> operation) {
    current().operations.push_back({role, std::move(operation)});
}

void StepBuilder::add_own_kernel(std::function<void()> operation) {
    current().plan.impl = "backlash";
    add(Role::kernel, std::move(operation));
}

void StepBuilder::add_reorder(const std::string& description, std::function<void()> operation) {
    current().plan.reorders.push_back(description);
    add(Role::reorder, std::move(operation));
}

void StepBuilder::replay_forward() {
    for (const Operation& operation : parts_->passes.front().operations) {
        if (operation.role == Role::kernel) add(Role::replay, operation.run);
    }
}

std::unique_ptr<Step::Parts> StepBuilder::finish() {
    end_pass();
    for (const BuiltPass& pass : parts_->passes) {
        if (variant().passes.at(pass.name).impl && !pass.selected) {
            throw Unsupported(pass::in_words(pass.name) +
                              " has no one primitive whose implementation can be chosen");
        }
    }
    for (const auto& initialise : initialisers_) initialise();
    return std::move(parts_);
}

}  // namespace backlash::kernels
