#include "probes/profiler/python_stack.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <cstring>

namespace backlash::probes {
namespace {

/// Frames lie close together, and each read is a system call.
class PageCache {
public:
    PageCache(pid_t process, std::span<std::byte> scratch) : process_(process), scratch_(scratch) {}

    /// 0 where there is no memory.
    std::uint64_t word_at(std::uint64_t address) {
        const std::uint64_t page = address - address % page_bytes;
        if (page == 0 || address % sizeof(std::uint64_t) != 0) return 0;
        auto place = static_cast<std::size_t>(std::ranges::find(pages_, page) - pages_.begin());
        if (place == pages_.size()) {
            place = reads_++ % pages_.size();
            const bool is_there =
                read_memory(process_, page, scratch_.subspan(place * page_bytes, page_bytes)) == page_bytes;
            pages_[place] = is_there ? page : 0;
            if (!is_there) return 0;
        }
        std::uint64_t word = 0;
        std::memcpy(&word, &scratch_[place * page_bytes + address % page_bytes], sizeof word);
        return word;
    }

private:
    static constexpr std::size_t page_bytes = 4096;

    pid_t process_;
    std::span<std::byte> scratch_;
    std::array<std::uint64_t, 8> pages_{};
    std::size_t reads_ = 0;
};

}  // namespace

std::size_t read_memory(pid_t process, std::uint64_t address, std::span<std::byte> into) {
    const iovec local{into.data(), into.size()};
    const iovec remote{reinterpret_cast<void*>(address), into.size()};  // NOLINT(performance-no-int-to-ptr)
    return static_cast<std::size_t>(
        std::max(process_vm_readv(process, &local, 1, &remote, 1, 0), ssize_t{0}));
}

void read_python_stack(pid_t process, const PythonLayout& layout, std::uint64_t thread_state,
                       std::span<std::byte> scratch, PythonStack& stack) {
    constexpr std::uint64_t untagged = ~std::uint64_t{3};
    PageCache memory(process, scratch);
    std::array<std::int32_t, 2> tags{-1, -1};
    read_memory(process, layout.tags_address, std::as_writable_bytes(std::span(tags)));
    stack.phase = tags[0];
    stack.layer_pass = tags[1];
    stack.depth = 0;
    std::uint64_t frame = thread_state != 0 ? memory.word_at(thread_state + layout.frame_of_state) : 0;
    if (frame != 0 && layout.frame_of_that >= 0) frame = memory.word_at(frame + layout.frame_of_that);
    for (; frame != 0 && stack.depth < stack.frames.size();
         frame = memory.word_at(frame + layout.previous_frame)) {
        const std::uint64_t code = memory.word_at(frame + layout.code_of_frame) & untagged;
        const std::uint64_t instruction = memory.word_at(frame + layout.instruction_of_frame);
        stack.frames[stack.depth++] = {
            code, layout.bytes_in_an_index > 0
                      ? static_cast<std::int32_t>(instruction) * layout.bytes_in_an_index
                      : static_cast<std::int64_t>(instruction - code) - layout.instructions_of_code};
    }
}

}  // namespace backlash::probes
