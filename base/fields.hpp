#pragma once

#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Lists the members that a struct carries in JSON, under their own names. json_codec.hpp does the rest, so
/// that no shared header includes the JSON library. These names are file formats: never rename one.
/// The members go to a visitor because a tuple for each struct would lengthen every file's build by seconds.
#define BACKLASH_FIELDS(...)                                      \
    static constexpr std::string_view field_names = #__VA_ARGS__; \
    void pass_fields(const auto& field_visitor) {                 \
        field_visitor(__VA_ARGS__);                               \
    }                                                             \
    void pass_fields(const auto& field_visitor) const {           \
        field_visitor(__VA_ARGS__);                               \
    }

namespace backlash::inline base {

/// A map from names that keeps its order, so that passes stay in the order in which they run.
template <class Value>
class Named {
public:
    using Item = std::pair<std::string, Value>;

    Named() = default;
    Named(std::initializer_list<Item> items) {
        for (const Item& item : items) (*this)[item.first] = item.second;
    }

    const Value* find(std::string_view name) const {
        const std::size_t position = position_of(name);
        return position < items_.size() ? &items_[position].second : nullptr;
    }

    const Value& at(std::string_view name) const {
        if (const Value* value = find(name)) return *value;
        throw std::out_of_range("nothing is named '" + std::string(name) + "'");
    }

    Value value_or(std::string_view name, const Value& fallback) const {
        const Value* value = find(name);
        return value != nullptr ? *value : fallback;
    }

    Value& operator[](std::string_view name) {
        const std::size_t position = position_of(name);
        if (position == items_.size()) items_.emplace_back(name, Value{});
        while (items_.size() > most_without_index && index_.size() < items_.size()) {
            index_.emplace(items_[index_.size()].first, index_.size());
        }
        return items_[position].second;
    }

    std::vector<std::string> names() const {
        std::vector<std::string> names;
        for (const Item& item : items_) names.push_back(item.first);
        return names;
    }

    bool contains(std::string_view name) const { return find(name) != nullptr; }
    bool empty() const { return items_.empty(); }
    std::size_t size() const { return items_.size(); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }
    bool operator==(const Named&) const = default;

private:
    static constexpr std::size_t most_without_index = 32;

    std::size_t position_of(std::string_view name) const {
        if (!index_.empty()) {
            const auto found = index_.find(name);
            return found != index_.end() ? found->second : items_.size();
        }
        std::size_t position = 0;
        while (position < items_.size() && items_[position].first != name) ++position;
        return position;
    }

    std::vector<Item> items_;
    std::map<std::string, std::size_t, std::less<>> index_;
};

}  // namespace backlash::inline base
