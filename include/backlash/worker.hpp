#pragma once

// Makes your own kernels a side of `backlash compare`. See examples/transpose_worker.cpp. It needs C++17 and
// Linux, and links nothing.

#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <locale>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace backlash::worker {

/// One case, ready to run.
struct Kernels {
    /// By the name of the pass. Each call is timed, and must do the same work every time.
    std::map<std::string, std::function<void()>> passes;
    /// Read after every pass has run once. The two sides must agree on these.
    std::map<std::string, std::function<std::vector<float>()>> results;
    /// Optional, by pass: what it runs on, which is shown if it changes.
    std::map<std::string, std::string> implementations;
};

struct Case {
    std::string name;
    std::vector<std::string> passes;  // in the order in which they run
    /// Called at most once in a process. Seed any random data, so that both sides get the same.
    std::function<Kernels()> prepare;
};

namespace detail {

inline std::string json_string(const std::string& text) {
    std::string json = "\"";
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte >= 0x20 && character != '"' && character != '\\') {
            json += character;
        } else {
            json += std::string("\\u00") + "0123456789abcdef"[byte >> 4] + "0123456789abcdef"[byte & 15];
        }
    }
    return json + '"';
}

inline std::string number(double value) {
    std::ostringstream json;
    json.imbue(std::locale::classic());
    json.precision(12);
    json << value;
    return std::isfinite(value) ? json.str() : "null";
}

template <class Items, class Write>
std::string joined(const Items& items, const Write& write) {
    std::string json;
    for (const auto& item : items) json += (json.empty() ? "" : ",") + write(item);
    return json;
}

/// The value of a key in a request, which is a flat object without white space.
inline std::string field(const std::string& request, const std::string& key) {
    const std::size_t found = request.find('"' + key + "\":");
    if (found == std::string::npos) throw std::runtime_error("the request lacks " + key);
    std::size_t at = found + key.size() + 3;
    if (request.at(at) != '"') return request.substr(at, request.find_first_of(",}", at) - at);
    std::string value;
    while (request.at(++at) != '"') {
        if (request[at] != '\\') {
            value += request[at];
        } else if (request.at(++at) == 'u') {
            value += static_cast<char>(std::stoi(request.substr(at + 1, 4), nullptr, 16));
            at += 4;
        } else {
            const std::size_t control = std::string("bfnrt").find(request[at]);
            value += control != std::string::npos ? "\b\f\n\r\t"[control] : request[at];
        }
    }
    return value;
}

/// 64 signed sums, whose distance estimates that of the tensors. They are those of backlash's own worker.
inline std::vector<double> sketch(const std::vector<float>& values) {
    std::vector<double> sums(64);
    for (std::uint64_t position = 1; position <= values.size(); ++position) {
        std::uint64_t bits = (position ^ (position >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        bits ^= bits >> 31;
        sums[bits % 64] += (bits >> 63) != 0 ? -values[position - 1] : values[position - 1];
    }
    return sums;
}

inline double milliseconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline std::vector<int> wanted_cpus() {
    std::vector<int> cpus;
    const char* wanted = std::getenv("BACKLASH_CPUS");
    std::istringstream list(wanted != nullptr ? wanted : "");
    for (std::string cpu; std::getline(list, cpu, ',');) cpus.push_back(std::stoi(cpu));
    return cpus;
}

/// Keeps the calling thread on that part of the list.
inline void keep_on(std::size_t first, std::size_t end = SIZE_MAX) {
    static const std::vector<int> cpus = wanted_cpus();
    cpu_set_t mask{};
    for (std::size_t i = first; i < end && i < cpus.size(); ++i) CPU_SET(cpus[i], &mask);
    if (first < cpus.size()) sched_setaffinity(0, sizeof mask, &mask);
}

inline std::set<std::filesystem::path> all_threads() {
    return {std::filesystem::directory_iterator("/proc/self/task"), {}};
}

/// Pins OpenMP's threads but the first, and gives all threads of the process. New ones inherit the first's
/// CPUs, so it keeps them all.
inline std::set<std::filesystem::path> place_threads() {
    keep_on(0);
#ifdef _OPENMP
#pragma omp parallel
    if (const auto thread = static_cast<std::size_t>(omp_get_thread_num()); thread > 0) {
        keep_on(thread, thread + 1);
    }
#endif
    return all_threads();
}

/// What backlash cannot see from outside: glibc's heap, and whether any thread has met a denormal since it
/// last asked.
inline std::string signals() {
    std::vector<std::string> fields;
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    // It is empty under another allocator.
    if (const struct mallinfo2 heap = mallinfo2(); heap.arena > 0) {
        fields.push_back(R"("in_use_bytes":)" + std::to_string(heap.uordblks + heap.hblkhd));
        fields.push_back(R"("held_bytes":)" + std::to_string(heap.arena + heap.hblkhd));
    }
#endif
#ifdef __SSE__
    unsigned met = 0;
#ifdef _OPENMP
#pragma omp parallel reduction(| : met)
#endif
    {
        met |= _mm_getcsr() & _MM_EXCEPT_DENORM;
        _mm_setcsr(_mm_getcsr() & ~static_cast<unsigned>(_MM_EXCEPT_DENORM));
    }
    fields.push_back(R"("met_denormals":)" + std::string(met != 0 ? "true" : "false"));
#endif
    return "{" + joined(fields, [](const std::string& one) { return one; }) + "}";
}

class Server {
public:
    explicit Server(const std::vector<Case>& cases) : cases_(cases) {}

    std::string answer(const std::string& request) {
        const std::string op = field(request, "op");
        if (op == "cases") {
            return R"({"cases":{)" +
                   joined(cases_,
                          [](const Case& one) {
                              return json_string(one.name) + ":[" + joined(one.passes, json_string) + "]";
                          }) +
                   "}}";
        }
        if (op == "prepare") return prepare(field(request, "id"));
        if (op == "first_run") return first_run();
        if (op == "time") {
            const std::function<void()>& work = kernel(field(request, "pass"));
            std::vector<double> ms(std::stoul(field(request, "repeats")));
            for (double& one : ms) one = milliseconds_of(work);
            return R"({"ms":[)" + joined(ms, number) + "]}";
        }
        if (op == "digest") {
            const auto write = [](const auto& result) {
                return json_string(result.first) + ":[" + joined(sketch(result.second()), number) + "]";
            };
            return R"({"outputs":{)" + joined(kernels_.results, write) + "}}";
        }
        if (op == "probe") return R"({"probe":{}})";
        if (op == "signals") return R"({"signals":)" + signals() + "}";
        throw std::runtime_error("this worker has no " + op);
    }

private:
    std::string prepare(const std::string& name) {
        for (const Case& one : cases_) {
            if (one.name != name) continue;
            kernels_ = one.prepare();
            passes_ = one.passes;
            const auto write = [&](const std::string& pass) {
                return json_string(pass) + R"(:{"impl":)" + json_string(kernels_.implementations[pass]) + "}";
            };
            return R"({"passes":{)" + joined(passes_, write) + "}}";
        }
        return R"({"skipped":"the worker has no such case"})";
    }

    std::string first_run() {
        const std::string times = joined(passes_, [&](const std::string& pass) {
            return json_string(pass) + ":" + number(milliseconds_of(kernel(pass)));
        });
#ifdef _OPENMP
        // Unless the kernels make threads: in a pool of their own, or as OpenMP does after a smaller team.
        const bool has_made_none = all_threads() == threads_;
        if (place_threads() == threads_ && has_made_none) keep_on(0, 1);
#endif
        return R"({"first_ms":{)" + times + "}}";
    }

    const std::function<void()>& kernel(const std::string& pass) const {
        const auto found = kernels_.passes.find(pass);
        if (found == kernels_.passes.end()) {
            throw std::runtime_error("the case lists the pass " + pass + " but has no kernel for it");
        }
        return found->second;
    }

    const std::vector<Case>& cases_;
    std::set<std::filesystem::path> threads_ = place_threads();
    Kernels kernels_;
    std::vector<std::string> passes_;
};

}  // namespace detail

/// Answers backlash until it is done. Return this from main.
inline int serve(const std::vector<Case>& cases) {
    const char* variable = std::getenv("BACKLASH_FD");
    const int descriptor = variable != nullptr ? std::atoi(variable) : -1;
    std::FILE* requests = fdopen(descriptor, "r");
    if (requests == nullptr) {
        std::fputs("This is a worker for backlash. Give it as a side: backlash compare BASE NEW\n", stderr);
        return 2;
    }
#ifdef __OPTIMIZE__
    std::string hello = R"({"protocol":1,"signals":true,"optimised":true)";
#else
    std::string hello = R"({"protocol":1,"signals":true,"optimised":false)";
#endif
#ifdef _OPENMP
    hello += R"(,"threads":)" + std::to_string(omp_get_max_threads());
#endif
    detail::Server server(cases);
    dprintf(descriptor, "%s}\n", hello.c_str());

    std::string request;
    for (int character = 0; (character = std::fgetc(requests)) != EOF;) {
        request += static_cast<char>(character);
        if (character != '\n') continue;
        try {
            dprintf(descriptor, "%s\n", server.answer(request).c_str());
        } catch (const std::exception& error) {
            dprintf(descriptor, "{\"error\":%s}\n", detail::json_string(error.what()).c_str());
        }
        request.clear();
    }
    return 0;
}

}  // namespace backlash::worker
