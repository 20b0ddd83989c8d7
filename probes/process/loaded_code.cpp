#include "probes/process/loaded_code.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <string_view>

namespace backlash::probes {
namespace {

std::optional<std::string> build_id_of(const dl_phdr_info& object) {
    for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        const std::size_t alignment = std::max<std::size_t>(segment.p_align, 4);
        const auto aligned = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const auto* notes = reinterpret_cast<const unsigned char*>(object.dlpi_addr + segment.p_vaddr);
        for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
            ElfW(Nhdr) note{};
            std::memcpy(&note, notes + at, sizeof note);
            const std::size_t content = aligned(at + sizeof note + note.n_namesz);
            at = aligned(content + note.n_descsz);
            if (note.n_type != NT_GNU_BUILD_ID) continue;
            std::string hex;
            for (const unsigned char byte : std::span(notes + content, note.n_descsz)) {
                hex += fmt::format("{:02x}", byte);
            }
            return hex;
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<LoadedObject> loaded_objects(const std::vector<std::string>& prefixes) {
    std::vector<LoadedObject> objects;
    const auto collect = [](dl_phdr_info* object, std::size_t /*size*/, void* into) {
        static_cast<std::vector<LoadedObject>*>(into)->push_back({object->dlpi_name, build_id_of(*object)});
        return 0;
    };
    dl_iterate_phdr(collect, &objects);
    std::erase_if(objects, [&](const LoadedObject& object) {
        const std::string name = std::filesystem::path(object.path).filename();
        return std::ranges::none_of(prefixes,
                                    [&](const std::string& prefix) { return name.starts_with(prefix); });
    });
    for (LoadedObject& object : objects) object.path = std::filesystem::weakly_canonical(object.path);
    return objects;
}

std::optional<bool> is_optimised([[maybe_unused]] const void* function) {
#if defined(__x86_64__)
    constexpr std::string_view makes_frame = "\x55\x48\x89\xe5";  // push %rbp; mov %rsp,%rbp
    constexpr std::string_view stores_parameter = "\x89\x7d";     // mov %edi,N(%rbp)
    const std::string_view code(static_cast<const char*>(function), 20);
    const std::size_t frame = code.find(makes_frame);
    return frame > 4 || code.find(stores_parameter, frame) == std::string_view::npos;  // 4 bytes for endbr64
#elif defined(__aarch64__)
    const auto stores_parameter = [](std::uint32_t word) {
        return (word & 0xffc003ffU) == 0xb90003e0U;  // str w0, [sp, #N]
    };
    return std::ranges::none_of(std::span(static_cast<const std::uint32_t*>(function), 5), stores_parameter);
#else
    return std::nullopt;
#endif
}

}  // namespace backlash::probes
