#pragma once

#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::inline records {

struct Commit {
    std::string id;  // in full; outside a repository, whatever the user calls it
    std::string subject;
    std::vector<std::string> parents;
    BACKLASH_FIELDS(id, subject, parents)
};

inline bool is_hash(std::string_view id) {
    return (id.size() == 40 || id.size() == 64) &&
           id.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

inline std::string short_id(const std::string& id) {
    return is_hash(id) ? id.substr(0, 10) : id;
}

}  // namespace backlash::inline records
