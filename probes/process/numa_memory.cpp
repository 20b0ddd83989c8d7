#include "probes/process/numa_memory.hpp"

#include "base/figures.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::probes {

KibibytesByNode read_numa_maps(const std::filesystem::path& file) {
    KibibytesByNode memory;
    for (const std::string& line : words(try_read(file).value_or(""), "\n")) {
        if (!contains(line, " anon=") || contains(line, "interleave")) continue;
        const std::vector<std::string> fields = words(line, " =");
        const double page_size = to_number(fields.back()).value_or(0);
        for (std::size_t i = 0; i + 1 < fields.size(); ++i) {
            const auto node = fields[i].starts_with('N') ? to_integer(fields[i].substr(1)) : std::nullopt;
            if (node) memory[static_cast<int>(*node)] += page_size * to_number(fields[i + 1]).value_or(0);
        }
    }
    return memory;
}

std::optional<double> share_outside(const std::set<int>& nodes, const KibibytesByNode& memory) {
    double all = 0;
    double outside = 0;
    for (const auto& [node, size] : memory) {
        all += size;
        outside += nodes.contains(node) ? 0 : size;
    }
    return all > 0 ? std::optional(rounded(outside / all)) : std::nullopt;
}

}  // namespace backlash::probes
