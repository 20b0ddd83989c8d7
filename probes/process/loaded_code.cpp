#include "probes/process/loaded_code.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "base/files.hpp"

namespace backlash::probes {
namespace {

std::optional<std::string> build_id_of(const std::filesystem::path& path) {
    elf_version(EV_CURRENT);
    const FileHandle file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.number(), ELF_C_READ, nullptr), elf_end);
    const void* id = nullptr;
    const ssize_t length = elf ? dwelf_elf_gnu_build_id(elf.get(), &id) : 0;
    if (length <= 0) return std::nullopt;
    return fmt::format("{:02x}", fmt::join(std::span(static_cast<const unsigned char*>(id), length), ""));
}

}  // namespace

std::vector<LoadedObject> loaded_objects(const std::vector<std::string>& prefixes) {
    std::vector<std::filesystem::path> paths;
    const auto collect = [](dl_phdr_info* object, std::size_t /*size*/, void* into) {
        static_cast<decltype(paths)*>(into)->emplace_back(object->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(collect, &paths);
    std::vector<LoadedObject> objects;
    for (const std::filesystem::path& path : paths) {
        const auto begins_it = [&](const std::string& prefix) {
            return path.filename().string().starts_with(prefix);
        };
        if (std::ranges::any_of(prefixes, begins_it)) {
            objects.push_back({through_links(path), build_id_of(path)});
        }
    }
    return objects;
}

bool is_optimised(const void* function) {
#if defined(__x86_64__)
    constexpr std::string_view makes_frame = "\x55\x48\x89\xe5";  // push %rbp; mov %rsp,%rbp
    constexpr std::string_view stores_parameter = "\x89\x7d";     // mov %edi,N(%rbp)
    const std::string_view code(static_cast<const char*>(function), 20);
    const std::size_t frame = code.find(makes_frame);
    return frame > 4 || code.find(stores_parameter, frame) == std::string_view::npos;  // 4 bytes for endbr64
#else
    const auto stores_parameter = [](std::uint32_t word) {
        return (word & 0xffc003ffU) == 0xb90003e0U;  // str w0, [sp, #N]
    };
    return std::ranges::none_of(std::span(static_cast<const std::uint32_t*>(function), 5), stores_parameter);
#endif
}

}  // namespace backlash::probes
