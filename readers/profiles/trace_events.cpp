#include "readers/profiles/trace_events.hpp"

#include <cmath>
#include <istream>
#include <map>
#include <unordered_map>

#include "base/errors.hpp"
#include "base/fields.hpp"
#include "base/text.hpp"
#include "readers/json_events.hpp"

namespace backlash::readers {
namespace {

class PieceBuffer : public std::streambuf {
public:
    PieceBuffer(std::string_view start, TextStream& stream) : stream_(stream) { hold(start); }

    bool has_ended() const { return piece_.empty(); }

private:
    void hold(std::string_view piece) {
        piece_ = piece;
        setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    }

    int_type underflow() override {
        hold(stream_.next());
        return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
    }

    TextStream& stream_;
    std::string piece_;
};

class SpanCollector : public JsonEvents {
public:
    bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
    bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*text*/) { return number(value); }

    bool string(std::string& value) {
        if (field_ == Field::phase) event_.phase = value.empty() ? ' ' : value.front();
        if (field_ == Field::category) event_.category = value;
        if (field_ == Field::name) event_.name = value;
        if (field_ == Field::process) event_.process = value;
        if (field_ == Field::thread) event_.thread = value;
        return (field_ != Field::start && field_ != Field::duration) ||
               number(to_number(value).value_or(NAN));
    }

    bool key(std::string& name) {
        static const Named<Field> fields{{"ph", Field::phase},    {"cat", Field::category},
                                         {"name", Field::name},   {"pid", Field::process},
                                         {"tid", Field::thread},  {"ts", Field::start},
                                         {"dur", Field::duration}};
        if (depth_ == 1) event_depth_ = name == "traceEvents" ? 3 : 0;
        field_ = Field::other;
        if (depth_ == event_depth_) field_ = fields.value_or(name, Field::other);
        if (depth_ == event_depth_ + 1 && name == "Input Dims") field_ = Field::shapes;
        return true;
    }

    bool start_object(std::size_t /*size*/) {
        if (++depth_ == event_depth_) event_.clear();
        return true;
    }

    bool end_object() {
        if (depth_-- == event_depth_) add_event();
        field_ = Field::other;
        return true;
    }

    bool start_array(std::size_t /*size*/) {
        if (++depth_ == 1) event_depth_ = 2;
        if (field_ == Field::shapes) event_.shapes += '[';
        return true;
    }

    bool end_array() {
        --depth_;
        if (field_ == Field::shapes) event_.shapes += ']';
        return true;
    }

    bool parse_error(std::size_t byte, const std::string& /*token*/, const std::exception& /*error*/) {
        failed_at_ = byte;
        return false;
    }

    bool is_bare_list() const { return event_depth_ == 2; }
    std::size_t failed_at() const { return failed_at_; }
    TraceEvents take() { return std::move(trace_); }

private:
    enum class Field { other, phase, category, name, process, thread, start, duration, shapes };

    struct Event {
        char phase = ' ';
        std::string category;
        std::string name;
        std::string process;
        std::string thread;
        std::string shapes;
        double start_us = NAN;
        double duration_us = NAN;

        /// Keeps the strings' memory.
        void clear() {
            phase = ' ';
            start_us = duration_us = NAN;
            for (std::string* text : {&category, &name, &process, &thread, &shapes}) text->clear();
        }
    };

    bool number(double value) {
        const auto whole = [&] { return std::to_string(std::llround(value)); };
        if (field_ == Field::start) event_.start_us = value;
        if (field_ == Field::duration) event_.duration_us = value;
        if (field_ == Field::process) event_.process = whole();
        if (field_ == Field::thread) event_.thread = whole();
        if (field_ == Field::shapes) (event_.shapes += whole()) += ',';
        return true;
    }

    std::uint32_t place_of(const std::string& text) {
        const auto [found, is_new] =
            places_.try_emplace(text, static_cast<std::uint32_t>(trace_.texts.size()));
        if (is_new) trace_.texts.push_back(text);
        return found->second;
    }

    void add_event() {
        ++trace_.events;
        const std::string& category = event_.category;
        const bool is_of_gpu = category == "kernel" || category == "Kernel" || category.starts_with("gpu_");
        trace_.has_gpu = trace_.has_gpu || is_of_gpu;
        if (is_of_gpu || category == "python_function" ||
            std::string_view("XBE").find(event_.phase) == std::string_view::npos) {
            return;
        }
        TraceSpan span{event_.start_us / 1000,   (event_.start_us + event_.duration_us) / 1000,
                       place_of(event_.name),    place_of(event_.shapes),
                       place_of(event_.process), place_of(event_.thread)};
        if (event_.phase != 'X') {
            std::vector<TraceSpan>& open = open_[{span.process, span.thread}];
            if (event_.phase == 'B') return open.push_back(span);
            if (open.empty()) return;
            open.back().end_ms = span.start_ms;
            span = open.back();
            open.pop_back();
        }
        if (std::isfinite(span.end_ms - span.start_ms) && span.end_ms >= span.start_ms) {
            trace_.spans.push_back(span);
        }
    }

    TraceEvents trace_;
    std::unordered_map<std::string, std::uint32_t> places_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<TraceSpan>> open_;
    Event event_;
    Field field_ = Field::other;
    std::size_t depth_ = 0;
    std::size_t event_depth_ = 0;  // none outside the list of events
    std::size_t failed_at_ = 0;
};

}  // namespace

TraceEvents read_trace_events(std::string_view start, TextStream& stream) {
    PieceBuffer buffer(start, stream);
    std::istream input(&buffer);
    SpanCollector collector;
    const bool is_whole =
        nlohmann::json::sax_parse(input, &collector, nlohmann::json::input_format_t::json, /*strict=*/false);
    // The format lets a bare list go without its end, for programs that are killed.
    if (!is_whole && !(collector.is_bare_list() && buffer.has_ended())) {
        throw InputError("{} is a Chrome trace that is {} at byte {}; export it again", stream.name(),
                         buffer.has_ended() ? "cut short" : "not valid JSON", collector.failed_at());
    }
    return collector.take();
}

}  // namespace backlash::readers
