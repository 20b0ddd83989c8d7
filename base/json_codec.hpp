#pragma once

// Converts structs that list BACKLASH_FIELDS to and from JSON. Slow to compile: include it from source files
// only, and from few.

#include <nlohmann/json.hpp>

#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <variant>

#include "base/fields.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace backlash::inline base::json {

using Value = nlohmann::ordered_json;

/// JSON that is malformed, or is not of the form that was asked for.
class Mismatch : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class Type, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class Type>
concept Struct = requires {
    Type::field_names;
};

/// A member whose key is a C++ keyword ends in an underscore, which the key does not have.
inline std::vector<std::string> keys_from(std::string_view members) {
    std::vector<std::string> keys = words(members, ", ");
    for (std::string& key : keys) {
        if (key.ends_with('_')) key.pop_back();
    }
    return keys;
}

template <class Type, class Visitor>
void for_each_field(Type& value, const Visitor& visit) {
    static const std::vector<std::string> names = keys_from(Type::field_names);
    std::size_t next = 0;
    value.pass_fields([&](auto&... field) { (visit(names[next++], field), ...); });
}

/// Specialised, with a function `encode`, for a type that is not written field by field.
template <class Type>
struct Encoder {};

template <class Type>
Value encode(const Type& value);

/// A field that is an empty optional is left out.
template <Struct Type>
Value encode_fields(const Type& value) {
    Value object = Value::object();
    for_each_field(value, [&](const std::string& name, const auto& field) {
        if (Value encoded = encode(field); !encoded.is_null()) object[name] = std::move(encoded);
    });
    return object;
}

template <class Type>
Value encode(const Type& value) {
    if constexpr (requires { Encoder<Type>::encode(value); }) {
        return Encoder<Type>::encode(value);
    } else if constexpr (Struct<Type>) {
        return encode_fields(value);
    } else if constexpr (is_a<Type, Named>) {
        Value object = Value::object();
        for (const auto& [name, item] : value) object[name] = encode(item);
        return object;
    } else if constexpr (is_a<Type, std::vector>) {
        Value array = Value::array();
        for (const auto& item : value) array.push_back(encode(item));
        return array;
    } else if constexpr (is_a<Type, std::optional>) {
        return value ? encode(*value) : Value();
    } else if constexpr (std::is_enum_v<Type>) {
        return name_of(value);
    } else {
        return value;
    }
}

inline void expect(bool holds, const char* wanted, const Value& found) {
    if (!holds) throw Mismatch(std::string("expected ") + wanted + ", found " + found.type_name());
}

template <class Type>
Type decode_scalar(const Value& from) {
    if constexpr (std::is_enum_v<Type>) {
        const auto name = decode_scalar<std::string>(from);
        if (const auto known = from_name<Type>(name)) return *known;
        throw Mismatch("expected " + either(names_of<Type>()) + ", found '" + name + "'");
    } else if constexpr (std::is_same_v<Type, std::string>) {
        expect(from.is_string(), "a string", from);
        return from.get<std::string>();
    } else if constexpr (std::is_same_v<Type, bool>) {
        expect(from.is_boolean(), "true or false", from);
        return from.get<bool>();
    } else if constexpr (std::is_integral_v<Type>) {
        expect(from.is_number_integer() && std::in_range<Type>(from.get<std::int64_t>()), "an integer", from);
        return from.get<Type>();
    } else {
        if (from.is_null()) return std::numeric_limits<Type>::quiet_NaN();  // how JSON carries NaN
        expect(from.is_number(), "a number", from);
        return from.get<Type>();
    }
}

/// Unknown keys are ignored and missing ones keep their default, so that formats can grow.
template <class Type>
void decode(const Value& from, Type& into) {
    if constexpr (Struct<Type>) {
        expect(from.is_object(), "an object", from);
        for_each_field(into, [&](const std::string& name, auto& field) {
            if (const auto found = from.find(name); found != from.end()) decode(*found, field);
        });
    } else if constexpr (is_a<Type, Named>) {
        expect(from.is_object(), "an object", from);
        for (auto item = from.begin(); item != from.end(); ++item) decode(item.value(), into[item.key()]);
    } else if constexpr (is_a<Type, std::vector>) {
        expect(from.is_array(), "a list", from);
        into.clear();
        for (const Value& item : from) decode(item, into.emplace_back());
    } else if constexpr (is_a<Type, std::optional>) {
        if (!from.is_null()) decode(from, into.emplace());
    } else {
        into = decode_scalar<Type>(from);
    }
}

/// One alternative of a variant as an object whose `key` holds that alternative's `tag`.
template <class... Alternatives>
Value encode_tagged(const char* key, const std::variant<Alternatives...>& value) {
    return std::visit(
        [&](const auto& alternative) {
            Value object = {{key, alternative.tag}};
            if constexpr (Struct<std::decay_t<decltype(alternative)>>) object.update(encode(alternative));
            return object;
        },
        value);
}

/// False if no alternative has the object's tag.
template <class... Alternatives>
bool decode_tagged(const char* key, const Value& from, std::variant<Alternatives...>& into) {
    if (!from.is_object() || !from.contains(key)) {
        throw Mismatch(std::string("expected an object with the key '") + key + "'");
    }
    const auto tag = decode_scalar<std::string>(from[key]);
    const auto take = [&](auto alternative) {
        if (tag != alternative.tag) return false;
        if constexpr (Struct<decltype(alternative)>) decode(from, alternative);
        into = std::move(alternative);
        return true;
    };
    return (take(Alternatives{}) || ...);
}

/// Copying a value recurses, so unbounded nesting would overflow the stack. The parser's own hook for this
/// would slow a large record.
inline void check_depth(std::string_view text) {
    constexpr int deepest = 64;
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char character = text[i];
        if (character == '"') in_string = !in_string;
        if (in_string) {
            i += character == '\\' ? 1 : 0;
        } else if (character == ']' || character == '}') {
            --depth;
        } else if ((character == '[' || character == '{') && ++depth > deepest) {
            throw Mismatch("JSON nested too deeply");
        }
    }
}

inline Value parse(std::string_view text) {
    check_depth(text);
    Value value = Value::parse(text, nullptr, /*allow_exceptions=*/false);
    if (value.is_discarded()) throw Mismatch("not valid JSON");
    return value;
}

inline std::string print(const Value& value, int indent = -1) {
    return value.dump(indent, ' ', false, Value::error_handler_t::replace);
}

}  // namespace backlash::inline base
