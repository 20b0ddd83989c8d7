#include "probes/profiler/stack_table.hpp"

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "probes/profiler/unwinding.hpp"

namespace backlash::probes {
namespace {

bool is_in_openmp(const CodeAddress& place) {
    return place.file != nullptr && place.file->is_openmp();
}

bool is_plumbing(const CodeAddress& place) {
    const auto is_in = [&](const char* name) { return place.file->name().starts_with(name); };
    return place.file != nullptr &&
           std::ranges::any_of(std::array{"libc.so", "[vdso]", "libpthread", "libbacklash-probe"}, is_in);
}

/// A barrier spins in the runtime, and yields or sleeps through libc. And a thread starts in libc.
bool starts_with_openmp(auto first, const auto& end) {
    first = std::find_if_not(first, end, is_plumbing);
    return first != end && is_in_openmp(*first);
}

std::vector<Frame> frames_at(const CodeAddress& place) {
    if (place.file != nullptr) return place.file->frames_at(place.address);
    if (place.generated != nullptr) return {{FrameKind::generated, *place.generated}};
    return {{FrameKind::unnamed, "[generated code]"}};
}

}  // namespace

void StackTable::add_interpreter(pid_t process, const Interpreter& interpreter) {
    interpreters_[process] = interpreter;
    spaces_.erase(process);
    codes_.erase(codes_.lower_bound({process, 0}), codes_.lower_bound({process + 1, 0}));
}

StackTable::Unwound StackTable::unwind_sample(const StackSample& sample) {
    AddressSpace& space = spaces_.try_emplace(sample.process, sample.process, library_).first->second;
    const auto interpreter = interpreters_.find(sample.process);
    const bool has_python = interpreter != interpreters_.end() && sample.python.depth > 0;
    // Python's frames stand for those of the interpreter.
    const CodeFile* outer = has_python && !sample.has_creators_frames
                                ? space.locate_running(interpreter->second.layout.state_getter_address).file
                                : nullptr;
    std::vector<CodeAddress> native = unwind(sample, space, outer);
    Unwound unwound{
        .is_idle = starts_with_openmp(native.begin(), native.end()),
        .is_of_team = sample.thread != sample.process && starts_with_openmp(native.rbegin(), native.rend()),
        .kernel = space.kernel_at(sample.registers.pc)};
    bool works_for_creator = false;
    if (has_python && sample.has_creators_frames) {
        // Up to the runtime's first frame, a thread of the team only shows how it was started.
        const auto first = std::ranges::find_if(native, is_in_openmp);
        works_for_creator = first != native.end();
        if (works_for_creator) native.erase(first + 1, native.end());
    }
    if (has_python && (works_for_creator || !sample.has_creators_frames)) {
        add_python_sites(sample, interpreter->second.layout, unwound.sites);
    }
    std::transform(native.rbegin(), native.rend(), std::back_inserter(unwound.sites),
                   [&](const CodeAddress& place) { return site_for(place); });
    return unwound;
}

StackTable::Code& StackTable::code_at(pid_t process, const PythonLayout& layout, std::uint64_t address) {
    const auto [known, is_new] = codes_.try_emplace({process, address});
    if (is_new) known->second.facts = read_python_code(process, layout, address);
    return known->second;
}

void StackTable::add_python_sites(const StackSample& sample, const PythonLayout& layout, Sites& sites) {
    const std::size_t depth = std::min<std::size_t>(sample.python.depth, sample.python.frames.size());
    const auto lies_in = [&](std::size_t place, const char* file) {
        const auto [address, offset] = sample.python.frames[place];
        const std::optional<PythonCode>& facts = code_at(sample.process, layout, address).facts;
        return facts && contains(facts->file, file);
    };
    // Any other code from a string was generated, as for a dataclass or to start a worker.
    std::size_t outermost = depth - 1;
    while (outermost > 0 && !lies_in(outermost, "<string>") && !lies_in(outermost, ".py")) --outermost;
    const bool is_typed_in =
        lies_in(outermost, "<string>") && !(outermost > 0 && lies_in(outermost - 1, "/multiprocessing/"));
    for (std::size_t place = depth; place-- > 0;) {
        const auto [address, offset] = sample.python.frames[place];
        Code& code = code_at(sample.process, layout, address);
        // Our own wrappers show only where they take time.
        if (!code.facts || code.facts->file == "<shim>" || (code.facts->file == "<string>" && !is_typed_in) ||
            (place > 0 && contains(code.facts->file, "/backlash_probe/"))) {
            continue;
        }
        const auto [site, is_new_site] = code.sites.try_emplace(offset);
        if (is_new_site) {
            site->second = site_for(Frame{.kind = FrameKind::python,
                                          .function = code.facts->function,
                                          .file = code.facts->file,
                                          .line = code.facts->line_at(offset)});
        }
        sites.push_back(site->second);
    }
}

int StackTable::site_for(const Site& site) {
    const auto [known, is_new] = site_numbers_.try_emplace(site, sites_.size());
    if (is_new) sites_.push_back(&known->first);
    return known->second;
}

void StackTable::forget_what_may_be_stale() {
    const auto has_ended = [](const auto& item) { return kill(item.first, 0) != 0; };
    std::erase_if(spaces_, has_ended);
    std::erase_if(interpreters_, has_ended);
    codes_.clear();
}

const std::vector<int>& StackTable::frames_of(int site, ProfileNames& news) {
    const auto [known, is_new] = frames_of_sites_.try_emplace(site);
    if (!is_new) return known->second;
    const auto* place = std::get_if<CodeAddress>(sites_[site]);
    for (const Frame& frame :
         place != nullptr ? frames_at(*place) : std::vector{std::get<Frame>(*sites_[site])}) {
        const auto [number, is_new_frame] = frame_numbers_.try_emplace(frame, frame_numbers_.size());
        if (is_new_frame) news.frames.push_back(*frames_.emplace_back(&number->first));
        known->second.push_back(number->second);
    }
    return known->second;
}

std::vector<const Frame*> StackTable::frames_in(const Sites& sites) {
    ProfileNames unused;
    std::vector<const Frame*> frames;
    for (const int site : sites) {
        for (const int number : frames_of(site, unused)) frames.push_back(frames_[number]);
    }
    return frames;
}

int StackTable::node_of(const Sites& sites, ProfileNames& news) {
    int node = no_node;
    for (const int site : sites) {
        for (const int frame : frames_of(site, news)) {
            const auto [known, is_new] = nodes_.try_emplace({node, frame}, nodes_.size());
            if (is_new) {
                news.parents.push_back(node);
                news.node_frames.push_back(frame);
            }
            node = known->second;
        }
    }
    return node;
}

}  // namespace backlash::probes
