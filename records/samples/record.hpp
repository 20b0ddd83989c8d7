#pragma once

#include <string>
#include <vector>

#include "records/samples/entries.hpp"

namespace backlash::inline records {

/// Everything that one command measured, in the order in which it arrived.
struct Record {
    std::vector<Entry> entries;

    template <class Kind>
    std::vector<const Kind*> all() const {
        std::vector<const Kind*> found;
        for (const Entry& entry : entries) {
            if (const Kind* match = std::get_if<Kind>(&entry)) found.push_back(match);
        }
        return found;
    }

    /// Null if the record was cut off before it.
    template <class Kind>
    const Kind* first() const {
        for (const Entry& entry : entries) {
            if (const Kind* match = std::get_if<Kind>(&entry)) return match;
        }
        return nullptr;
    }
};

/// 0 if it names no machine.
inline std::size_t cpus_in(const Record& record) {
    const auto* context = record.first<Context>();
    return context != nullptr ? context->machine.cpus.size() : 0;
}

/// Reads up to the last whole line. Throws InputError for text that is no record, is damaged, or is of a
/// newer format.
Record parse_record(std::string_view text, const std::string& source);

std::string to_line(const Entry& entry);

}  // namespace backlash::inline records
