#include <map>

#include "formats/readers.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

class GoReader {
public:
    GoReader(const SourceText& source, SuiteResults& suite)
        : source_(&source), suite_(&suite), text_(source.text()) {}

    void read() {
        static const Regex item(
            R"((?:^|\s)(?:(pkg|goos|goarch|cpu):[ \t]+|Unit[ \t]+(\S+)[^\n]*better=(higher|lower)|--- (FAIL|SKIP): (Benchmark\S*)|(Benchmark(?:[^\sa-z]\S*)?))"
            R"(|([ \t]*\d+[ \t]+[\d.]+ ns/op)|FAIL[ \t]+(\S+)[ \t]+(?:\d+\.\d+s|\[\w+ failed\])))");
        for (Regex::Groups found = item.find(text_); !found.empty(); found = item.find(text_, at_)) {
            at_ = end_of(found[0], text_);
            if (!found[1].empty()) read_setting(found[1]);
            if (!found[2].empty())
                directions_[std::string(found[2])] = better_named(found[3]).value_or(Better::lower);
            if (!found[4].empty()) read_outcome(found[4], found[5]);
            if (!found[6].empty()) read_values(waiting_ = found[6]);
            if (!found[8].empty()) read_failed_package(found[8]);
            // What a benchmark prints itself comes between its name and its values.
            if (!found[7].empty() && !waiting_.empty()) {
                at_ = start_of(found[7], text_);
                read_values(waiting_);
                at_ = std::max(at_, end_of(found[0], text_));
            }
        }
        if (!waiting_.empty() && !suite_->benchmarks().empty() &&
            waiting_.data() >= source_->unfinished_line().data())
            source_->reject_line(waiting_);
        for (Reported& benchmark : suite_->benchmarks()) {
            for (Column& column : benchmark.columns) {
                if (!directions_.contains(column.metric.name)) continue;
                column.metric.better = directions_[column.metric.name];
                column.is_direction_assumed = false;
            }
        }
    }

private:
    void read_setting(std::string_view key) {
        static const Regex word(R"(\S*)");
        static const Regex words(R"(([^\n]*?)(?:\sBenchmark|$))");
        if (key == "pkg") {
            package_ = word.match_start(text_.substr(at_))[0];
            suite_->start_run();
        } else {
            suite_->machine[std::string(key)] =
                trim(key == "cpu" ? words.match_start(text_.substr(at_, 200))[1]
                                  : word.match_start(text_.substr(at_))[0]);
        }
    }

    // This line lacks the -8 that the name has where it stands alone.
    void read_outcome(std::string_view outcome, std::string_view name) {
        const bool is_same = waiting_.starts_with(name) && waiting_.substr(name.size()).starts_with('-');
        Reported& benchmark = suite_->again({std::string(is_same ? waiting_ : name), package_});
        if (outcome == "FAIL") benchmark.error = "it failed";
        has_named_a_failure_ = has_named_a_failure_ || outcome == "FAIL";
        waiting_ = {};
    }

    // After a panic, a signal or a failed build, this line is all that says so.
    void read_failed_package(std::string_view package) {
        if (!has_named_a_failure_)
            suite_->again({std::string(waiting_.empty() ? package : waiting_), std::string(package)}).error =
                "go test failed there";
        has_named_a_failure_ = false;
        waiting_ = {};
    }

    void read_values(std::string_view name) {
        static const Regex iterations(R"(\s+\d[\d,]*(?:[ \t]+|$))");
        static const Regex value(R"([ \t]*([+-]?\d\S*|NaN|[+-]Inf)(?:[ \t]+([^\s\d]\S*))?)");
        const Regex::Groups count =
            iterations.match_start(text_.substr(at_ - (text_[at_ - 1] == '\n' ? 1 : 0)));
        if (count.empty()) return;
        const std::size_t after_count = end_of(count[0], text_);
        Regex::Groups pair = value.match_start(text_.substr(after_count));
        // What a benchmark prints may start with a number too.
        const std::size_t line_end = text_.find('\n', after_count);
        const bool is_apart = pair.empty() || count[0].find('\n') != std::string_view::npos;
        if (is_apart && line_end != std::string_view::npos &&
            text_.substr(after_count, line_end - after_count).find("/op") == std::string_view::npos)
            return;
        at_ = after_count;

        // A sentence in a log, such as hyperfine's "Benchmark 1".
        if (pair.empty() && name == "Benchmark") return;
        if (pair.empty()) source_->reject_line(name);
        Reported& benchmark = suite_->again({std::string(name), package_});
        for (; !pair.empty(); pair = value.match_start(text_.substr(at_))) {
            at_ = end_of(pair[0], text_);
            const std::string_view unit = pair[2];
            if (unit.empty() || (at_ == text_.size() && is_cut_unit(unit))) source_->reject_line(pair[1]);
            benchmark.add(unit == "ns/op" ? "wall" : unit, source_->number(pair[1]), unit);
        }
        waiting_ = {};
    }

    static bool is_cut_unit(std::string_view unit) {
        const auto starts = [&](std::string_view whole) { return whole != unit && whole.starts_with(unit); };
        return starts("ns/op") || starts("MB/s") || starts("B/op") || starts("allocs/op");
    }

    const SourceText* source_;
    SuiteResults* suite_;
    std::string_view text_;
    std::size_t at_ = 0;
    std::string package_;
    std::string_view waiting_;          // a name that has had no values yet
    bool has_named_a_failure_ = false;  // in this package
    std::map<std::string, Better> directions_;
};

}  // namespace

void read_go(const SourceText& source, SuiteResults& suite) {
    if (source.text().find("Benchmark") != std::string_view::npos) GoReader(source, suite).read();
}

// `go test -json` cuts the usual text into events, and those of several packages may take turns.
void read_go_events(const SourceText& source, SuiteResults& suite) {
    if (source.text().find("\"Action\"") == std::string_view::npos) return;
    std::map<std::string, std::string> outputs;
    for (const JsonValue& event : JsonValue::find_all(source.text(), source.file(), advice_on_results)) {
        if (event.has("Action")) outputs[event.text_at("Package")] += event.text_at("Output");
    }
    std::string text;
    for (const auto& [package, output] : outputs) text += output;
    read_go(SourceText(std::move(text), source.file() + ", its output"), suite);
}

}  // namespace regress::formats
