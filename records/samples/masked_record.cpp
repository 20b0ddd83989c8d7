#include "records/samples/masked_record.hpp"

#include "base/json_codec.hpp"
#include "base/masking.hpp"

namespace backlash::inline records {
namespace {

TextKind kind_of_field(const std::string& key) {
    static const auto names = words(
        "id case cases pass passes name only_in_base only_in_new impl impl_names layout commit base parents "
        "key "
        "build build_id base_build draft settings version axis options model function library class");
    static const auto paths = words("label path data file discarded");
    return is_one_of(key, names) ? TextKind::name : is_one_of(key, paths) ? TextKind::path : TextKind::prose;
}

template <class Type>
void mask_texts(Type& value, TextKind kind) {
    if constexpr (std::is_same_v<Type, std::string>) {
        value = masked(value, kind);
    } else if constexpr (json::Struct<Type>) {
        json::for_each_field(value, [](const std::string& key, auto& field) {
            if constexpr (!std::is_scalar_v<std::decay_t<decltype(field)>>) {
                // These have rules of their own, or are all ours.
                if (!is_one_of(key, {"environment", "arguments", "command", "code", "model_code"})) {
                    mask_texts(field, kind_of_field(key));
                }
            }
        });
    } else if constexpr (json::is_a<Type, Named>) {
        if constexpr (!std::is_scalar_v<typename Type::Item::second_type>) {
            for (const std::string& name : value.names()) mask_texts(value[name], kind);
        }
    } else if constexpr (json::is_a<Type, std::vector>) {
        if constexpr (!std::is_scalar_v<typename Type::value_type>) {
            for (auto& item : value) mask_texts(item, kind);
        }
    } else if constexpr (json::is_a<Type, std::optional>) {
        if (value) mask_texts(*value, kind);
    }
}

}  // namespace

Entry masked_entry(Entry entry) {
    if (auto* context = std::get_if<Context>(&entry)) {
        context->arguments = masked_arguments(context->arguments, TextKind::path);
    } else if (auto* watched = std::get_if<WatchPlan>(&entry)) {
        watched->command = masked_arguments(watched->command, TextKind::prose);
    } else if (auto* profiled = std::get_if<ProfilePlan>(&entry)) {
        profiled->command = masked_arguments(profiled->command, TextKind::prose);
    } else if (auto* plan = std::get_if<ComparePlan>(&entry)) {
        mask_variables(plan->base.environment, plan->new_.environment);
    } else if (auto* shard = std::get_if<Shard>(&entry)) {
        shard->host = host_alias(shard->host);
    } else if (auto* source = std::get_if<Source>(&entry)) {
        source->name = masked(source->name);
    }
    std::visit([](auto& line) { mask_texts(line, TextKind::prose); }, entry);
    return entry;
}

Record masked_record(Record record) {
    for (Entry& entry : record.entries) entry = masked_entry(std::move(entry));
    return record;
}

}  // namespace backlash::inline records
