#include <algorithm>

#include "report/progress_line.hpp"
#include "report/writers.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::report;

namespace {

Row regressed_row() {
    return {{"parse", "large"},
            {"wall", "s"},
            Series{std::vector(20, 0.0101)},
            Series{std::vector(20, 0.0107)},
            Verdict::regressed,
            {.change = Change::up, .ratio = 1.059, .interval = Interval{1.021, 1.094}}};
}

// What a job that reports ten times a second for ten seconds leaves on a screen of this width.
std::string progress_on(std::size_t columns) {
    std::string shown;
    double now = 0;
    ProgressLine line(
        {[&](std::string_view text) { shown += text; }, [&] { return columns; }, [&] { return now; }});
    for (int tick = 0; tick < 100; ++tick) {
        now += 0.1;
        line.update([] { return "+5.9% after 20 pairs: \x1b[2J a long name"; });
    }
    return shown;
}

}  // namespace

TEST_CASE("a result reads as a sentence") {
    CHECK_THAT(write_text(Report{.rows = {regressed_row()}}),
               has("parse/large regressed by 5.9% (2.1% to 9.4%): 10.1 ms → 10.7 ms, 20 pairs\n"));
    CHECK_THAT(write_text(Report{.rows = {regressed_row()}}, {Colour::on}),
               has("\x1b[1;31mregressed\x1b[0m"));
}

TEST_CASE("weaker evidence is said in words once") {
    Row row = regressed_row();
    row.result.evidence = Evidence::unpaired;
    const std::string text = write_text(Report{.rows = {row, row}});
    CHECK_THAT(text, has("drift"));
    CHECK(text.find("drift") == text.rfind("drift"));
}

TEST_CASE("no text of a user reaches the terminal as a command") {
    const std::string hostile = "\x1b]0;title\x07";
    const Commit commit{"0123456789abcdef", hostile, hostile, "2020-01-01"};
    const Row failed = failed_row({hostile}, {hostile}, hostile + "\n" + hostile);
    Report ends{.provenance = {.command = hostile}, .sides = {{hostile}, {hostile}}, .rows = {failed}};
    ends.notes.add(Note::quoting(hostile));
    const Candidate candidate{hostile, hostile, commit};
    const Culprit culprit{.candidates = {candidate},
                          .parent = candidate,
                          .submodule = hostile,
                          .moved_by = candidate,
                          .effects = {{regressed_row()}},
                          .check = hostile};
    const Search search{.suspects = Suspects{candidate, candidate, 2},
                        .chart = {{candidate}, {candidate}, {candidate}}};
    const BisectReport report{
        .ends = ends, .culprits = {culprit}, .searches = {search}, .skipped = {{candidate, hostile}}};
    CHECK_THAT(write_text(report) + write_errors({failed}), has("\\x1b]0;title") && !has("\x1b"));
}

TEST_CASE("progress is one line on a terminal and a few in a log") {
    const std::string terminal = progress_on(20);
    CHECK(terminal.ends_with("] +5.9% after…"));
    CHECK_THAT(terminal, !has("\n"));

    const std::string log = progress_on(0);
    CHECK(std::ranges::count(log, '\n') == 4);
    CHECK_THAT(log, !has("\r") && !has("\x1b"));
}

TEST_CASE("a caller that is blamed for a callee's time and for its own gets one sentence") {
    const Caller scan{"scan", "url.c", 7, true};
    const FunctionChange callee{.name = "is_space",
                                .file = "type.c",
                                .line = 3,
                                .b = 0.0004,
                                .share = 0.6,
                                .verdict = FunctionVerdict::regressed,
                                .caller = scan};
    const FunctionChange own{.name = scan.name,
                             .file = scan.file,
                             .line = scan.line,
                             .b = 0.0002,
                             .share = 0.3,
                             .verdict = FunctionVerdict::regressed,
                             .is_edited = true};
    Row row = regressed_row();
    row.explanation =
        Explanation{.method = "sampling", .profiles = 9, .explained = 0.9, .functions = {callee, own}};
    CHECK_THAT(write_text(Report{.rows = {row}}), has("scan (url.c:7, edited) takes 600 µs more") &&
                                                      has("its own code") && has("90% of the change"));
}
