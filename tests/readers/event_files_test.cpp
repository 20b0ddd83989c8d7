#include <protozero/pbf_writer.hpp>

#include "tests/readers/reading.hpp"
#include "tests/support/event_records.hpp"

namespace backlash::readers {
namespace {

enum class Written { as_simple_value, as_tensor_list, as_tensor_bytes };

std::string scalar_event(int step, double seconds, const std::string& tag, float value,
                         Written form = Written::as_simple_value) {
    std::string bytes;
    {
        protozero::pbf_writer event(bytes);
        event.add_double(1, 1.7e9 + seconds);
        event.add_int64(2, step);
        protozero::pbf_writer summary(event, 5);
        protozero::pbf_writer entry(summary, 1);
        entry.add_string(1, tag);
        if (form == Written::as_simple_value) {
            entry.add_float(2, value);
        } else {
            protozero::pbf_writer tensor(entry, 8);
            tensor.add_enum(1, 1);
            tensor.add_packed_float(form == Written::as_tensor_list ? 5 : 4, &value, &value + 1);
        }
    }
    return event_record(bytes);
}

std::vector<std::string> names_in(const LoggedSeries& series) {
    std::vector<std::string> names;
    names.reserve(series.columns.size());
    for (const LoggedColumn& column : series.columns) names.push_back(column.name);
    return names;
}

std::string losses(int steps, double seconds_each) {
    std::string bytes;
    for (int step = 1; step <= steps; ++step) {
        bytes += scalar_event(step, step * seconds_each, "Loss/train", 0.5);
    }
    return bytes;
}

TEST(EventFile, BeginsAsTensorBoardWritesIt) {
    EXPECT_EQ(event_record(std::string(24, 'x')).substr(0, 12),
              std::string("\x18\0\0\0\0\0\0\0\xa3\x7f\x4b\x22", 12));
}

TEST(EventFile, TimingsAreColumnsInEveryFormOfScalar) {
    for (const Written form : {Written::as_simple_value, Written::as_tensor_list, Written::as_tensor_bytes}) {
        std::string bytes;
        for (int step = 1; step <= 3; ++step) {
            for (const char* tag :
                 {"loss", "train/seconds", "perf/tokens/s", "time/total_timesteps", "time/data"}) {
                bytes += scalar_event(step, 2.0 * step, tag, 1.5F + static_cast<float>(step % 2), form);
            }
        }
        const LoggedSeries series = series_of(bytes);
        ASSERT_THAT(names_in(series),
                    ElementsAre("train/seconds", "perf/tokens/s", "time/data", "wall_time"));
        EXPECT_THAT(values_of(series), are_near({2500, 1500, 2500}));
        EXPECT_EQ(series.columns[1].quantity, Quantity::rate);
        EXPECT_THAT(values_of(series, 3), are_near({2000, 2000}));
    }
}

TEST(EventFile, OfARunningJobOrWithDamageIsReadUpToThere) {
    const std::string bytes = losses(10, 0.5);
    const Reading running = reading_of(bytes.substr(0, bytes.size() - 7));
    EXPECT_EQ(running.series.at(0).labels.back(), 9);
    EXPECT_THAT(running.source.readings, Each(Not(HasSubstr("damaged"))));

    std::string flipped = bytes;
    flipped[bytes.size() / 2 + 20] ^= 1;
    const Reading damaged = reading_of(flipped);
    EXPECT_EQ(damaged.series.at(0).labels.back(), 5);
    EXPECT_THAT(damaged.source.readings.front(), HasSubstr("damaged"));
}

TEST(EventFile, StepsThatWereLoggedAfterTheFactHaveNoClock) {
    EXPECT_THAT(*reading_of(losses(10, 1e-4)).lack, HasSubstr("its tags are Loss/train"));
    EXPECT_THAT(names_in(series_of(losses(10, 1e-4), {.columns = {"loss/train"}})),
                ElementsAre("Loss/train"));
    EXPECT_THAT(message_of<InputError>([] { reading_of(losses(3, 1), {.columns = {"speed"}}); }),
                HasSubstr("no tag 'speed'"));
}

TEST(EventFile, EachOfAFolderIsARun) {
    const ScratchFolder folder;
    folder.write("logs/train/events.out.tfevents.1", losses(4, 1));
    folder.write("logs/train/events.out.tfevents.2", losses(4, 3));
    folder.write("logs/validation/events.out.tfevents.1", losses(4, 9));
    folder.write("logs/data.tfrecord", losses(4, 1));
    const Reading reading = read_input(folder.path() / "logs");
    ASSERT_EQ(reading.series.size(), 3);
    EXPECT_THAT(names_in(reading.series[1]), ElementsAre("wall_time (train, file 2)"));
    EXPECT_THAT(values_of(reading.series[1]), Each(DoubleNear(3000, 1e-3)));
    EXPECT_FALSE(reading.series[0].is_evaluation);
    EXPECT_TRUE(reading.series[2].is_evaluation);

    folder.write("other/notes", "none");
    EXPECT_THAT(message_of<InputError>([&] { read_input(folder.path() / "other"); }),
                HasSubstr("no TensorBoard event file"));
}

}  // namespace

}  // namespace backlash::readers
