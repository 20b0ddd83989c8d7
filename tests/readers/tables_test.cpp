#include <zlib.h>

#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

class SavedTable : public testing::TestWithParam<std::string> {};

TEST_P(SavedTable, ReadsAsTheCleanOne) {
    const LoggedSeries series = series_of(GetParam());
    EXPECT_THAT(series.labels, ElementsAre(1000, 2000));
    ASSERT_EQ(series.columns.size(), 1);
    EXPECT_TRUE(series.columns[0].is_in_ms);
    EXPECT_THAT(values_of(series), are_near({2.5, 1250.5}));
}

std::string as_utf16(const std::string& ascii) {
    std::string wide = "\xff\xfe";
    for (const char character : ascii) (wide += character) += '\0';
    return wide;
}

INSTANTIATE_TEST_SUITE_P(
    Forms, SavedTable,
    testing::Values(
        "step,time_ms,loss\n1000,2.5,0.3\n2000,1250.5,0.2", "step,layer=1 ms\n1000,2.5\n2000,1250.5",
        "\xef\xbb\xbfstep,time_ms\r\n1000,2.5\r\n2000,1250.5\r\n",
        as_utf16("step\ttime_ms\r\n1000\t2.5\r\n2000\t1250.5\r\n"),
        "sep=;\nSTEP;TIME_MS\n1.000;2,5\n2.000;1.250,5\n;\n",
        "Training time,,\n,,\nStep , Time (ms),\n\n1000, 2.5,\n,,\n2000, 1250.5,\nTotal,1253,\n",
        "\"step\",\"timeMs\"\n\"1,000\",\"2.5\"\n\"2,000\",\"1,250.5\"\n",
        "step,time\n,ms\n1000,2.5\n2000,1250.5\n",
        "step;time\n1 000;2500 \xc2\xb5s\n2\xc2\xa0"
        "000;1,2505 s\n",
        "time_ms,step\n1250.5,2000\n2.5,1000\n",
        " step      ms  loss\n 1000     2.5   0.3\n 2000  1250.5   0.2\n",
        "step  step time  state\n----  ---------  -----\n1000     2.5 ms  in use\n2000   1.2505 s  done\n",
        "step        val/loss    time_ms\n1000                    2.5\n2000        0.25        1250.5\n",
        "   step  time_ms\n0  1000      2.5\n1  2000   1250.5\n",
        "+------+--------+\n| step | ms     |\n+======+========+\n| 1000 | 2.5    |\n+------+--------+\n| "
        "2000 | 1250.5 |\n",
        "step,\"time\n(ms)\"\n1000,2.5\n2000,1250.5\n",
        "note,step,ms\n\"a, \"\"b\"\"\n\n3000,7,7\nc\",1000,2.5\n,2000,1250.5\n",
        "step,ms,note\n1000,2.5,\"never closed\n2000,1250.5,\n",
        "step,metric,value\n1000,loss,0.3\n1000,time_ms,2.5\n2000,loss,0.2\n2000,time_ms,1250.5\n",
        "key;value;unit;step\nlatency;2,5;ms;1000\nlatency;1.250,5;ms;2000\nloss;1;;1000\n",
        "\"Step\",\"a - ms\",\"a - ms__MIN\",\"a - "
        "ms__MAX\"\n\"1000\",\"2.5\",\"2.5\",\"2.5\"\n\"2000\",\"1250.5\",\"1\",\"1\"\n",
        "step,ms\n1000,\uff12\uff0e\uff15\n2000,1250.5\n",
        "| step | ms |\n|---|---:|\n| 1000 | 2.5 |\n| 2000 | 1250.5 |\n",
        "2025-01-31T09:15:02.1234567Z \x1b[1mstep,ms\x1b[0m\n2025-01-31T09:15:03.1234567Z 1000,2.5\n"
        "2025-01-31T09:15:04.1234567Z step,ms\n2025-01-31T09:15:05.1234567Z 2000,1250.5\n",
        "step,ms,note\n1000,2.5,\n2000,1250.5,\"two\nlines\"\nepoch,loss,ms\n3000,7,7\n"));

TEST(Table, GzippedAndLongerThanAPieceReadsWhole) {
    const std::string text =
        as_utf16("step,ms\n" + lines_for(100'000, [](int i) { return fmt::format("{},{}", i, i % 7 + 1); }));
    const ScratchFolder folder;
    gzFile file = gzopen((folder.path() / "t.gz").c_str(), "wb1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    const Reading reading = read_input(folder.path() / "t.gz");
    EXPECT_EQ(reading.source.lines, 100'001);
    EXPECT_EQ(reading.source.skipped, 0);
    EXPECT_EQ(reading.series.at(0).labels.back(), 100'000);
    EXPECT_LT(reading.series.at(0).labels.size(), 13'000);

    std::filesystem::resize_file(folder.path() / "t.gz", 5000);
    EXPECT_THAT(message_of<InputError>([&] { read_input(folder.path() / "t.gz"); }),
                HasSubstr("truncated gzip"));
}

TEST(Table, AnAmbiguousMarkIsNamedAndCanBeSettled) {
    const std::string table = "step\tms\n1\t987\n2\t1,234\n";
    EXPECT_THAT(message_of<InputError>([&] { reading_of(table); }),
                AllOf(HasSubstr("'1,234'"), HasSubstr("--decimal")));
    EXPECT_THAT(values_of(series_of(table, {.decimal = DecimalMark::point})), ElementsAre(987, 1234));
    EXPECT_THAT(values_of(series_of("step\tms\tloss\n1\t987\t0,31\n2\t1,234\t0,29\n")),
                ElementsAre(987, 1.234));
}

TEST(Table, WithSemicolonsACommaIsTheDecimalMark) {
    EXPECT_THAT(values_of(series_of("step;ms\n1;987\n2;1,234\n")), ElementsAre(987, 1.234));
}

TEST(Table, TheExportsOfTrackersHaveAClock) {
    for (const char* table :
         {"Wall time,Step,Value\n1700000000.5,10,0.9\n1700000002.5,20,0.8\n1700000005.5,30,0.7\n",
          "run_id,key,value,step,timestamp\nab,loss,0.9,10,1700000000500\nab,loss,0.8,20,1700000002500\nab,"
          "loss,0.7,30,1700000005500\n"}) {
        const LoggedSeries series = series_of(table);
        EXPECT_TRUE(series.columns.at(0).is_in_ms) << table;
        EXPECT_THAT(values_of(series), are_near({200, 300})) << table;
    }
}

TEST(Table, DatesAreAClockAndABatchsSizeIsWork) {
    for (const std::string metric : {"", "loss,"}) {
        const LoggedSeries series =
            series_of((metric.empty() ? "" : "metric,") + std::string("timestamp,step,value\n") +
                      lines_for(9, [&](int i) {
                          return fmt::format("{}2025-01-31 09:15:{:02}.250,{},0.5", metric, 4 * i, 2 * i);
                      }));
        EXPECT_THAT(values_of(series), AllOf(testing::SizeIs(8), Each(DoubleNear(2000, 1e-3))));
    }
    EXPECT_EQ(series_of("step,batch_size,ms\n1,8,2\n2,16,4\n").columns.at(1).quantity, Quantity::work);
}

TEST(Table, InLongFormatPartsItsRunsAndNamesItsMetrics) {
    const std::string table =
        "run,tag,step,value\na,ms,1,2\nb,ms,1,7\na,ms,2,3\nb,ms,2,6\na,cost,1,5\na,cost,2,4\n";
    const Reading reading = reading_of(table);
    EXPECT_EQ(reading.series.at(1).columns.at(0).name, "ms (b)");
    EXPECT_THAT(values_of(reading.series.at(1)), ElementsAre(7, 6));
    EXPECT_THAT(values_of(series_of(table, {.columns = {"cost"}})), ElementsAre(5, 4));
    EXPECT_THAT(message_of<InputError>([] { reading_of("step,metric,value\n1,loss,2\n2,loss,1\n"); }),
                HasSubstr("there are loss"));
}

TEST(Table, OfBuildsSideBySideIsAComparison) {
    for (const char* table :
         {"| Time (s) | ours | theirs |\n|---|---|---|\n| Forward | 2 | 3 |\n| Backward | 40 | 20 |\n",
          "||1.13|2.1|speedup|\n|-|-|-|-|\n|Forward|2 s|3000 ms|0.67x|\n|Backward|40 s|20 s|2x|\n",
          "op,old_sec,new_sec,ratio\nForward,2,3,1.5\nBackward,40,20,0.5\n",
          "new time,old time,op\ns,s,\n3,2,Forward\n20,40,Backward\n",
          "op,old_sec,new_sec\nLoad,n/a,1\nForward,2,3\nBackward,40,20\n",
          "runs/sec    before   after\nForward     0.5      0.33333333333\nBackward    0.025    0.05\n"}) {
        const Reading reading = reading_of(table);
        ASSERT_TRUE(reading.record) << table;
        EXPECT_THAT(reading.series, IsEmpty());
        EXPECT_EQ(reading.record->first<ComparePlan>()->cases.at(1).id, "Backward");
        std::vector<double> ms;
        for (const Pair* pair : reading.record->all<Pair>()) {
            ms.insert(ms.end(),
                      {pair->base.side.turns.at("time").min_ms, pair->new_.side.turns.at("time").min_ms});
        }
        EXPECT_THAT(ms, are_near({2000, 3000, 40000, 20000})) << table;
    }
    for (const char* table :
         {"| op | load ms | compute ms |\n|---|---|---|\n| a | 1 | 9 |\n",
          "| Time (ms) | mean | std |\n|---|---|---|\n| a | 9 | 1 |\n",
          "| model | old | new |\n|---|---|---|\n| a | 0.7 | 0.8 |\n", "epoch,old_s,new_s\n1,5,9\n2,5,9\n"}) {
        EXPECT_FALSE(reading_of(table).record) << table;
    }
}

TEST(Table, PassesAreNamedByTitlesOrByCells) {
    for (const char* table :
         {"| Time (s) | forward | backward |\n|---|---|---|\n| fc | 1 | 30 |\n",
          "layer,pass,seconds\nfc,forward,1\nfc,backward,30\n", "layer fwd_s bwd_s\nfc 1 30\n",
          "layer,fwd_s,bwd_s,note\nfc,1,30,\"two\nlines\"\n"}) {
        const Reading reading = reading_of(table);
        ASSERT_EQ(reading.cases.size(), 1) << table;
        EXPECT_EQ(reading.cases[0].id, "fc");
        EXPECT_THAT(reading.cases[0].passes.at("fwd").ms, ElementsAre(1000));
        EXPECT_THAT(reading.cases[0].passes.at("bwd").ms, ElementsAre(30000));
    }
}

TEST(Table, TakesEveryTimingOrTheColumnsThatAreNamed) {
    const std::string table =
        "step,seconds,fwd,samples/s,lr,value\n1,1,2,50,0.1,7\n2,2,2,50,0.1,8\n3,3,2,50,0.1,6\n";
    std::vector<Quantity> quantities;
    for (const LoggedColumn& column : series_of(table).columns) quantities.push_back(column.quantity);
    EXPECT_THAT(quantities, ElementsAre(Quantity::clock, Quantity::duration, Quantity::rate));
    EXPECT_THAT(values_of(series_of(table, {.columns = {"VALUE"}})), ElementsAre(7, 8, 6));
    EXPECT_THAT(*reading_of(table, {.columns = {"nope"}}).lack, HasSubstr("step, seconds, fwd"));
    EXPECT_THAT(values_of(series_of("3.5\n2.5\n")), ElementsAre(3.5, 2.5));
    EXPECT_THAT(values_of(series_of("1,3.5\n2,2.5\n", {.columns = {"2"}})), ElementsAre(3.5, 2.5));
}

TEST(Table, RowsWithoutATimeAreSkippedAndCounted) {
    const Reading reading = reading_of("step,ms\n1,2\n2,N/A\n3,about 4\n4,2\n5");
    EXPECT_THAT(reading.series.at(0).labels, ElementsAre(1, 4));
    EXPECT_EQ(reading.source.skipped, 3);
    EXPECT_EQ(reading.source.first_skipped->text, "2,N/A");
}

// The figures are DeepBench's (Baidu Research), for a Xeon Phi 7250.
TEST(Table, DeepBenchsColumnsAreCasesInWhichRIsTheHeight) {
    const Reading reading = reading_of(
        "W,H,C,N,K ,R,S,pad_h,pad_w,Vertical Stride,Horizontal Stride,Forward (msec),wrt Inputs (msec),wrt "
        "Parameters (msec)\n"
        "700,161,1,4,32,5,20,0,0,2,2,0.193,N/A*,3.106\n341,79,32,4,32,5,10,0,0,2,2,0.91,68.79,74.98\n");
    ASSERT_EQ(reading.cases.size(), 2);
    EXPECT_THAT(reading.cases[0].passes.names(), ElementsAre("fwd", "bwd_weights"));
    EXPECT_EQ(reading.cases[1].id, "conv:mb4ic32ih79iw341oc32kh5kw10sh2sw2ph0pw0");
    EXPECT_THAT(reading.cases[1].passes.at("bwd_data").ms, ElementsAre(68.79));
    EXPECT_THAT(reading.source.readings.back(), HasSubstr("in 1 row, from line 2 on"));
    EXPECT_EQ(reading.source.skipped, 0);
}

TEST(Table, OtherShapesGoByTheirCells) {
    const Reading reading = reading_of("layer,hidden,fwd_us,bwd_us\n\"a \"\"b\"\", c\",512,1500,4000\n");
    EXPECT_EQ(reading.cases.at(0).id, "a \"b\", c hidden=512");
    EXPECT_THAT(reading.cases.at(0).passes.at("bwd").ms, ElementsAre(4));
}

TEST(Table, OneTimeForEachShapeIsNoSeries) {
    const Reading reading = reading_of("M,N,K,Time (msec)\n8,16,32,0.5\n64,16,32,4\n");
    EXPECT_THAT(reading.series, IsEmpty());
    EXPECT_EQ(reading.cases.at(1).id, "matmul:64x32:32x16");
    EXPECT_THAT(reading.cases.at(1).passes.at("time").ms, ElementsAre(4));
}

TEST(Input, SaysWhyItHasNothingToJudge) {
    EXPECT_EQ(reading_of("\n \n").lack, "is empty");
    EXPECT_THAT(*reading_of("w,h,c\n1,2,3\n").lack, HasSubstr("its columns are w, h and c"));
    EXPECT_THAT(*reading_of("Dear reader\n").lack, HasSubstr("line 1 is 'Dear reader'"));
    EXPECT_THAT(message_of<InputError>([] { reading_of(std::string("\177ELF\0\0", 6)); }),
                HasSubstr("not a text file"));
}

TEST(Table, IsASeriesIfItsLabelsOnlyStayOrCountTheRows) {
    const std::string rows = lines_for(9, [](int i) { return fmt::format("{},1.5,3.5,64", i); });
    EXPECT_EQ(series_of(",forward_ms,backward_ms,batch_size\n" + rows).labels.size(), 9);
    EXPECT_EQ(series_of("batch,forward_ms,backward_ms,batch_size\n" + rows).labels.size(), 9);
    EXPECT_EQ(reading_of("layer,forward_ms,backward_ms,batch_size\n" + rows).cases.size(), 9);
}

TEST(Table, ThatSweepsASizeIsNoSeries) {
    const Reading reading = reading_of("batch_size,time_ms\n" +
                                       lines_for(9, [](int i) { return fmt::format("{0},{0}.5", 1 << i); }));
    EXPECT_THAT(reading.series, IsEmpty());
    EXPECT_EQ(reading.cases.at(2).id, "batch_size=8");
}

TEST(Table, PartsPhasesAndRunsThatGoOverTheSameSteps) {
    const Reading phases = reading_of("step,phase,time_ms\n1,a,1\n1,b,5\n2,a,1\n2,b,7\n");
    EXPECT_EQ(phases.series.at(1).columns[0].name, "time_ms (b)");
    EXPECT_THAT(values_of(phases.series.at(1)), ElementsAre(5, 7));
    EXPECT_EQ(reading_of("seed,epoch,time_ms\n1,1,1\n1,2,1\n2,1,5\n2,2,5\n").series.size(), 2);
    EXPECT_EQ(reading_of("step,phase,time_ms\n1,a,1\n2,a,1\n3,b,5\n4,b,5\n").series.size(), 1);
}

TEST(Table, TakesNoSensorForATimingOrALeak) {
    EXPECT_EQ(
        series_of("step,step_ms,cpu_clock_mhz,free_memory_mb\n1,2,2400,9\n2,2,2500,10\n").columns.size(), 1);
}

TEST(Table, IsReadBesideVerboseLines) {
    const Reading reading = reading_of(
        "step,time_ms\n1,2\nonednn_verbose,exec,cpu,eltwise,jit,forward_training,,,,8x8,0.5\n2,2\n");
    EXPECT_EQ(reading.cases.size(), 1);
    EXPECT_EQ(reading.series.size(), 1);
    EXPECT_EQ(reading.source.skipped, 0);
}

TEST(Table, PartsAnyNumberOfRanks) {
    const Reading reading =
        reading_of("step,rank,time_ms\n" + lines_for(400, [](int i) {
                       return fmt::format("{},{},{}", (i - 1) / 40, (i - 1) % 40, (i - 1) % 40 + 1);
                   }));
    ASSERT_EQ(reading.series.size(), 40);
    EXPECT_THAT(reading.series.back().columns.at(0).values, testing::Each(40));
}

}  // namespace
}  // namespace backlash::readers
