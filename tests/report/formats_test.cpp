#include <algorithm>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "formats/csv_table.hpp"
#include "formats/own_json.hpp"
#include "report/markdown.hpp"
#include "report/writers.hpp"
#include "settings/options.hpp"
#include "shell/words.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::formats;
using namespace regress::process;
using namespace regress::report;
using namespace regress::settings;
using namespace regress::stats;

namespace {

Row row_of(const std::string& name, Verdict verdict, double ratio) {
    Row row{{name}, {"wall", "s"}, Series{{1, 1.01, 0.99}}, Series{{ratio, ratio, ratio}}, verdict};
    row.result = {.change = ratio > 1 ? Change::up : Change::down,
                  .ratio = ratio,
                  .interval = Interval{ratio - 0.01, ratio + 0.01}};
    if (verdict == Verdict::unchanged) row.result.change = Change::none;
    return row;
}

// One of each kind, with the text wherever a user's can stand.
std::vector<Document> documents_with(const std::string& text) {
    Report report;
    report.provenance.command = "regress compare --run " + shell::quote(text);
    report.provenance.machine = {.cpu = text, .cores = 2, .facts = {{"compiler", text}}};
    report.sides = {{text}, {text}};
    report.rows = {row_of(text, Verdict::regressed, 1.1),
                   failed_row({text + "2"}, {text, text}, text + "\n" + text),
                   row_of("w", Verdict::regressed, 2)};
    report.rows[0].id.params = {{"n", text}};
    report.rows[2].waiver = text;
    report.runs = 6;
    report.alpha = 0.01;
    report.notes.add(Note::quoting(text));
    report.differences = {{text, text, text}};

    const Candidate commit{"0123456789abcdef", "0123456789",
                           Commit{"0123456789abcdef", text, text, "2020-01-01"}};
    BisectReport bisect{report, CauseKind::commit, Verdict::regressed, 9};
    bisect.culprits = {{.candidates = {commit},
                        .parent = commit,
                        .submodule = text,
                        .moved_by = commit,
                        .remark = text,
                        .effects = {{report.rows[0], 0.9}},
                        .check = report.provenance.command}};
    bisect.searches = {{report.rows[0].id,
                        report.rows[0].metric,
                        Residual::open,
                        1.02,
                        Suspects{commit, commit, 1, 0.5},
                        {{commit}, {commit, 1, 1.05}, {commit, 0, 1.1}}}};
    bisect.skipped = {{commit, text}};

    const std::string command = "regress bisect --good " + shell::quote(text);
    const Trend trend{{text},
                      {text, text},
                      text,
                      {text, text, text, text},
                      {1, 2, 3, 9},
                      {{1, text, 1, 2, text, false, command},
                       {2, text, 2, 3, text, false, command, TrendKind::creep, 2, 2, text, false, true},
                       {3, text, 3, 9, text, false, command, TrendKind::unconfirmed, 3, 3, text, true}}};
    const SharedMove shared{text, text, text, TrendKind::unconfirmed, 3, 4, Interval{2, 3}, command};
    const RecentCheck recent{2, Verdict::regressed, {text}, {text}, text};
    report.gate.emplace();
    return {report, bisect, HistoryReport{{trend}, 0.02, report.notes, {shared}, recent}};
}

std::string random_text(Random& random) {
    const std::vector<std::string> pieces{" ", "'",    "\"",   "\\", "$x",   "|", "<b>", "&",   "`",
                                          "é", "漢字", "word", ",",  "=1+1", "*", "@me", "]]>", "-"};
    std::string text = "x";
    for (std::size_t count = random.below(40); count > 0; --count)
        text += pieces[random.below(pieces.size())];
    return text;
}

constexpr const char* markup =
    "=cmd|' /C calc'!A0 </script><img src=x onerror=alert(1)> [x](http://x) @team #1 ``` "
    "\x1b[2J\x01\xff\xEF\xBF\xBF\n# h";

}  // namespace

TEST_CASE("a saved report gives every format just as the job did") {
    Random random(1);
    for (int trial = 0; trial < 20; ++trial) {
        for (const Document& document : documents_with(random_text(random))) {
            const Document saved = read_document(JsonValue::parse(write_as("json", document), "saved", ""));
            for (const std::string& format : option::format.choices())
                REQUIRE(write_as(format, saved) == write_as(format, document));
        }
    }
}

TEST_CASE("a report of schema 1 opens whole") {
    const Sandbox box;
    box.write("saved.json", read_file(REGRESS_SOURCE "/tests/fixtures/report-v1.json"));
    const Json saved = Json::parse(read_file(box.project() / "saved.json")).flatten();
    const Json shown = Json::parse(box.shell("regress report saved.json --format json")).flatten();
    REQUIRE(saved.size() > 100);
    // Later releases may add fields.
    for (const auto& [path, value] : saved.items()) {
        INFO(path);
        CHECK(shown.value(path, Json("missing")) == value);
    }
    CHECK_THAT(box.shell("regress report saved.json"), has("Cost 12") && has("regressed by 20.0%"));
}

TEST_CASE("a saved report that is damaged anywhere is shown or refused") {
    Random random(2);
    int shown = 0;
    for (const Document& document : documents_with("x")) {
        const std::vector<std::string> lines = split(write_as("json", document), '\n');
        for (std::size_t at = 0; at < lines.size(); ++at) {
            const std::vector<std::string> values{"null", "-1", "0",    "1e308",
                                                  "[]",   "{}", "\"\"", "99999999999"};
            std::vector<std::string> changed = lines;
            const std::size_t colon = lines[at].find("\": ");
            if (colon == std::string::npos || !lines[at].ends_with(',')) continue;
            changed[at] = lines[at].substr(0, colon + 3) + values[random.below(values.size())] + ",";
            try {
                const Document saved = read_document(JsonValue::parse(join(changed, "\n"), "saved", ""));
                for (const std::string& format : option::format.choices())
                    shown += write_as(format, saved).empty() ? 0 : 1;
            } catch (const FileError& error) {
                REQUIRE(std::string(error.what()).starts_with("saved:"));
            }
        }
    }
    CHECK(shown > 500);
}

TEST_CASE("report reads JSON that holds only what the contract promises") {
    const Sandbox box;
    box.write(
        "r.json",
        R"({"schema": 1, "verdict": "regressed", "runs": 42, "results": [{"name": "parse/large", "device": "cpu", "params": {},
        "metric": "wall", "unit": "s", "better": "lower", "a": {"median": 0.0101, "n": 20}, "b": {"median": 0.0107, "n": 20},
        "ratio": 1.059, "interval": [1.021, 1.094], "verdict": "regressed", "evidence": "paired"}]})");
    box.write("b.json", R"({"schema": 1, "verdict": "regressed", "builds": 10, "runs": 388,
        "culprits": [{"kind": "commit", "commit": "abc", "candidates": ["abc"], "ratio": 1.05, "interval": [1.03, 1.07]}]})");
    box.write("h.json",
              R"({"series": [{"name": "x", "changes": [{"index": 5, "commit": "abc", "ratio": 1.2}]}]})");
    CHECK_THAT(box.shell("regress report r.json"),
               has("parse/large regressed by 5.9% (2.1% to 9.4%): 10.1 ms → 10.7 ms, 20 pairs"));
    CHECK_THAT(box.shell("regress report - --format markdown < b.json"),
               has("The culprit is abc") && has("5.0% (3.0% to 7.0%)"));
    CHECK_THAT(box.shell("regress report h.json"), has("regressed at abc: +20.0%"));
    CHECK(box.shell("for f in r b h; do regress report $f.json --report $f.html --report $f.xml --report "
                    "$f.csv --report $f.md; done >&2; ls | wc -l") == "15");
    CHECK(box.run("echo '{}' | regress report -").status == 2);
    CHECK(box.run("regress report r.json --report r.pdf").status == 2);
}

TEST_CASE("markup, formulas and control characters stay text in every format") {
    for (const Document& document : documents_with(markup)) {
        for (const char* format : {"text", "markdown", "junit", "html", "csv"}) {
            const std::string text = write_as(format, document);
            CHECK(printable_lines(text) == text);
        }
        const std::string html = write_html(document);
        CHECK_THAT(html, !has("<img") && !has("</script><"));

        pugi::xml_document xml;
        REQUIRE(xml.load_string(write_junit(document).c_str()));
        CHECK(std::string(xml.select_node("//testcase").node().attribute("name").value())
                  .starts_with(printable(markup)));

        const SourceText csv(write_csv(document), "");
        const std::vector<CsvRow> table = read_rows(csv, 0, ',');
        CHECK(table.at(1).at(0).text == "'" + printable(markup));
        for (const CsvRow& row : table) {
            CHECK(row.size() == table.front().size());
            CHECK(std::ranges::none_of(row, [](const CsvCell& cell) { return cell.text.starts_with('='); }));
        }

        std::string fence;
        for (const std::string& line : split(write_markdown(document), '\n')) {
            if (fence.empty() ? line.starts_with("```") : line == fence) {
                fence = fence.empty() ? line.substr(0, line.find_first_not_of('`')) : "";
            } else if (fence.empty()) {
                CHECK_THAT(line, !has("<img") && !has("](") && !has(" @team") && !has(" #1") && !has("cmd|"));
            }
        }
        CHECK(fence.empty());
    }
    CHECK(markdown::prose("1. a_b and @c") == "`1.` `a_b` and `@c`");
}

TEST_CASE("the terminal gets the worst first, with unchanged rows folded") {
    Report report;
    for (int i = 0; i < 5; ++i) report.rows.push_back(row_of("same", Verdict::unchanged, 1));
    report.rows.insert(report.rows.end(),
                       {row_of("better", Verdict::improved, 0.5), row_of("bad", Verdict::regressed, 1.1),
                        row_of("worst", Verdict::regressed, 1.5)});
    const std::vector<std::string> lines = split(write_text(report), '\n');
    CHECK(lines[0].starts_with("worst"));
    CHECK(lines[1].starts_with("bad"));
    CHECK(lines[2].starts_with("better"));
    CHECK(lines[3].starts_with("5 more are unchanged"));
    CHECK_THAT(write_text(report, {.folds = false}), has("same unchanged"));

    report.rows.resize(5000, row_of("many", Verdict::regressed, 1.1));
    CHECK(write_markdown(report).size() < 65'536);
}

TEST_CASE("text fits any width, and a command that was broken to fit is still the same") {
    const Sandbox box;
    Random random(3);
    for (int trial = 0; trial < 60; ++trial) {
        const TextStyle style{.width = 30 + random.below(70)};
        const std::string text = random_text(random);
        for (const Document& document : documents_with(text)) {
            for (const std::string& line : split(write_text(document, style), '\n')) {
                INFO(line);
                REQUIRE(columns_of(line) <= style.width);
            }
        }
        const std::string other = random_text(random);
        REQUIRE(box.run(style.command("", shell::command_line({"printf", "%s|", text,
                                                               "plain-" + std::string(90, 'w'), other})))
                    .out == join({text, "plain-" + std::string(90, 'w'), other, ""}, "|"));
    }
    CHECK(columns_of("漢字é") == 5);
}
