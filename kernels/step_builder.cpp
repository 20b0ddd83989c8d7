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
    return !wanted || tensor.desc() == wanted;
}

/// Where a tensor lies in a copy of it with more channels.
Tensor corner_of(const Tensor& padded, const Tensor& tensor) {
    return padded.part(tensor.dims(), Dims(tensor.dims().size(), 0));
}

MemoryDesc padded_staging(const MemoryDesc& wanted) {
    return laid_out(wanted.dims(), wanted.type(), Layout::nhwc);
}

std::string describe_copy(const Tensor& from, const Tensor& to) {
    const std::string source = layout_name(from.desc());
    const std::string target = layout_name(to.desc());
    if (source == "other" || target == "other" || source == target) return from.name;
    return fmt::format("{} from {} to {}", from.name, source, target);
}

bool is_wanted(const std::string& impl, const Variant& variant, const std::string& pass) {
    if (const auto& named = variant.passes.at(pass).impl) return impl == *named;
    const auto is_part = [&](const std::string& part) { return contains(impl, part); };
    // As in benchdnn, a list of those to take overrules one of those to skip.
    if (!variant.wanted_implementations.empty()) {
        return std::ranges::any_of(variant.wanted_implementations, is_part);
    }
    return std::ranges::none_of(variant.skipped_implementations, is_part);
}

}  // namespace

std::function<void()> bound(const Executable& executable, const Bindings& bindings) {
    std::vector<std::pair<Argument, Memory>> arguments;
    for (const auto& [argument, tensor] : bindings) arguments.emplace_back(argument, tensor.memory);
    return executable.with(arguments);
}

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
    const double needed = reserved_bytes_ + most_elements_ * sizeof(float);
    if (const auto obstacle = memory_obstacle(needed, available_bytes_)) throw Unsupported(*obstacle);
}

Tensor StepBuilder::allocate(const std::string& name, const MemoryDesc& desc) {
    const auto bytes = static_cast<double>(desc.bytes());
    most_elements_ = std::max(most_elements_, std::min(element_count(desc.dims()), 2 * bytes));
    reserve(bytes);
    return {name, parts_->buffers.emplace_back(desc)};
}

Tensor StepBuilder::input(const std::string& name, const MemoryDesc& desc, ValueRange range) {
    if (surroundings_ != nullptr) return surroundings_->input(name, desc, range);
    Tensor tensor = parts_->inputs.emplace_back(allocate(name, desc), range).first;
    initialise([=] { fill(tensor, range); });
    return tensor;
}

Tensor StepBuilder::result(const std::string& name, const MemoryDesc& desc) {
    if (surroundings_ != nullptr) return surroundings_->result(name, desc);
    return parts_->results.emplace_back(scratch(name, desc));
}

Tensor StepBuilder::scratch(const std::string& name, const MemoryDesc& desc) {
    if (surroundings_ != nullptr) return surroundings_->scratch(desc);
    Tensor tensor = allocate(name, desc);
    initialise([=] { clear(tensor); });
    return tensor;
}

Tensor StepBuilder::constant(const std::string& name, const MemoryDesc& desc, float value) {
    Tensor tensor = allocate(name, desc);
    initialise([=] { fill(tensor, {value, value}); });
    return tensor;
}

void StepBuilder::begin(const std::string& pass) {
    end_creation();
    if (std::getenv("ONEDNN_VERBOSE") != nullptr) fmt::print("{}{}\n", pass_marker, pass);
    parts_->passes.push_back({.name = pass});
    creation_.emplace();
}

void StepBuilder::end_creation() {
    if (const auto watch = std::exchange(creation_, {})) current().plan.create_ms = watch->ms();
}

Descriptor StepBuilder::select(Descriptor descriptor) {
    std::vector<std::string> offered;
    while (!is_wanted(offered.emplace_back(descriptor.impl()), variant(), current().name)) {
        if (descriptor.next_impl()) continue;
        const auto& named = variant().passes.at(current().name).impl;
        throw Unsupported("oneDNN has no {} for {}; it has {}",
                          named.value_or("implementation that the case allows"),
                          pass::in_words(current().name), listed(offered));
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
    if (kept.dims() != wanted.dims()) {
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
    if (kept.dims() != wanted.dims()) {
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
    note_layout(arguments);
    run_in_rotation(descriptor, Executable(descriptor), {arguments});
    for (const auto& [from, to] : std::exchange(pending_copies_, {})) copy(from, to, Role::reorder);
}

void StepBuilder::copy(const Tensor& from, const Tensor& to, Role role) {
    if (role == Role::reorder) current().plan.reorders.push_back(describe_copy(from, to));
    const Descriptor reorder =
        describe({LayerKind::reorder}, {{Arg::src, from.desc()}, {Arg::dst, to.desc()}});
    run_in_rotation(reorder, Executable(reorder), {{{Arg::src, from}, {Arg::dst, to}}}, role);
}

void StepBuilder::note_layout(const Bindings& bindings) {
    if (!current().plan.layout) current().plan.layout = layout_name(bindings.front().second.desc());
}

void StepBuilder::run_in_rotation(const Descriptor& descriptor, const Executable& executable,
                                  const std::vector<Bindings>& sets, Role role) {
    reserve(descriptor.own_bytes());
    ++creations;
    std::string& impls = current().plan.impl;
    if (const std::string impl = descriptor.impl(); role == Role::kernel && !is_one_of(impl, words(impls))) {
        impls += impls.empty() ? impl : " " + impl;
    }
    if (sets.size() == 1) return add(role, bound(executable, sets.front()));
    std::vector<std::function<void()>> executions;
    executions.reserve(sets.size());
    for (const Bindings& set : sets) executions.push_back(bound(executable, set));
    const auto turn = std::make_shared<std::size_t>();
    initialise([turn] { *turn = 0; });
    add(role, [executions, turn] { executions[(*turn)++ % executions.size()](); });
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
    end_creation();
    for (const BuiltPass& pass : parts_->passes) {
        if (variant().passes.at(pass.name).impl && !pass.selected) {
            throw Unsupported(pass::in_words(pass.name) +
                              " has no one primitive whose implementation can be chosen");
        }
    }
    for (const auto& initialiser : parts_->initialisers) initialiser();
    if (layer_.is_layer()) parts_->initialisers.clear();
    return std::move(parts_);
}

}  // namespace backlash::kernels
