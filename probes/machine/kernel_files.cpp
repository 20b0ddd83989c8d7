#include "probes/machine/kernel_files.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::probes {

namespace fs = std::filesystem;

std::optional<double> number_in(const fs::path& file, std::size_t position) {
    const std::vector<std::string> fields = words(try_read(file).value_or(""));
    return position < fields.size() ? to_number(fields[position]) : std::nullopt;
}

std::optional<double> number_after(const fs::path& file, std::string_view key) {
    const std::vector<std::string> fields = words(try_read(file).value_or(""), " \t\n:=");
    const auto found = std::ranges::find(fields, key);
    return found != fields.end() && found + 1 != fields.end() ? to_number(*(found + 1)) : std::nullopt;
}

std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller, int process) {
    const fs::path membership = root / "proc" / (process == 0 ? "self" : std::to_string(process)) / "cgroup";
    std::vector<fs::path> folders;
    for (const std::string& line : words(try_read(membership).value_or(""), "\n")) {
        const std::vector<std::string> fields = split(line, ':');
        if (fields.size() < 3) continue;
        if (!fields[1].empty() && !is_one_of(controller, split(fields[1], ','))) continue;
        fs::path folder = root / "sys/fs/cgroup" / fields[1];
        folders.push_back(folder);
        for (const std::string& name : words(line.substr(fields[0].size() + fields[1].size() + 2), "/")) {
            folders.push_back(folder /= name);
        }
    }
    return folders;
}

}  // namespace backlash::probes
