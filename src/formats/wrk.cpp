// What wrk and wrk2 print.
#include <fmt/core.h>

#include <cmath>

#include "formats/readers.hpp"
#include "formats/requests.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

void add_wrk_time(const std::string& metric, std::string_view text, Judged judged, const SourceText& source,
                  Reported& benchmark) {
    const std::optional<double> seconds = parse_time(text);
    if (!seconds && text.find("nan") == std::string_view::npos) source.reject_line(text);
    benchmark.add(metric, seconds.value_or(NAN), "s", {}, judged);
}

// A request that timed out or had a bad status is among those that it counts. One that broke off is not.
void add_wrk_errors(std::string_view run, double requests, const SourceText& source, Reported& benchmark) {
    static const Regex sockets(R"(Socket errors:\s+connect (\d+), read (\d+), write (\d+), timeout (\d+))");
    static const Regex statuses(R"(Non-2xx or 3xx responses:\s+(\d+))");
    double failed = 0;
    if (const Regex::Groups found = sockets.find(run); !found.empty()) {
        const double broken = source.number(found[1]) + source.number(found[2]) + source.number(found[3]);
        failed = broken + source.number(found[4]);
        requests += broken;
    }
    if (const Regex::Groups found = statuses.find(run); !found.empty()) failed += source.number(found[1]);
    add_share_of_errors(failed, requests, benchmark);
}

void add_wrk_run(std::string_view run, const SourceText& source, Reported& benchmark) {
    static const Regex latency(R"(Latency\s+([\d.]+\w+|-?nanus)\s+\S+\s+([\d.]+\w+))");
    static const Regex percentile(R"(\s(50|75|90|99)(?:\.0+)?%\s+([\d.]+[a-z]+))");
    static const Regex requests(R"((\d+) requests in)");
    static const Regex rate(R"(Requests/sec:\s+([\d.]+)\s)");
    const Regex::Groups times = latency.find(run);
    const Regex::Groups count = requests.find(run);
    const Regex::Groups speed = rate.find(run);
    if (times.empty() || count.empty() || speed.empty())
        source.reject(run, std::string("this run of wrk has no summary; ") + advice_on_results);
    benchmark.add("throughput", source.number(speed[1]), "req/s", {}, Judged::always);
    add_wrk_time("latency", times[1], Judged::always, source, benchmark);
    add_wrk_time("max", times[2], Judged::on_request, source, benchmark);
    // wrk2 may go on with the same percentiles, without its correction for requests that were held back.
    for (const Regex::Groups& found : percentile.find_all(run.substr(0, run.find("Uncorrected"))))
        add_wrk_time(fmt::format("p{}", found[1]), found[2], Judged::always, source, benchmark);
    add_wrk_errors(run, source.number(count[1]), source, benchmark);
}

}  // namespace

// A benchmark is named by its path, since a server's port may be another in each run.
void read_wrk(const SourceText& source, SuiteResults& suite) {
    static const Regex head(
        R"(Running \S+ test @ (?:\w+://)?([^/\s]*)(\S*)\s+(\d+) threads and (\d+) connections)");
    const std::string_view text = source.text();
    suite.scopes_may_vary = true;
    for (Regex::Groups found = head.find(text); !found.empty();) {
        const std::size_t start = start_of(found[0], text);
        Regex::Groups next = head.find(text, end_of(found[0], text));
        add_wrk_run(
            text.substr(start, next.empty() ? text.size() : start_of(next[0], text) - start), source,
            suite.again({found[2].empty() ? "/" : std::string(found[2]),
                         std::string(found[1]),
                         {{"threads", std::string(found[3])}, {"connections", std::string(found[4])}}}));
        found = std::move(next);
    }
    // It then prints nothing else, not even the path.
    static const Regex unreachable(R"(^unable to (?:connect to|resolve) \S+:\w+ [^\n]+)");
    if (const Regex::Groups found = unreachable.find(text); !found.empty() && !suite.benchmarks().empty())
        suite.again({"wrk"}).error = fmt::format("it was {}", shorten(printable(found[0]), 80));
}

}  // namespace regress::formats
