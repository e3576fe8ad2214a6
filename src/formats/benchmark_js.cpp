// The line that benchmark.js makes of a benchmark: "name x 1,234 ops/sec ±0.5% (90 runs sampled)".
#include "formats/readers.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {

void read_benchmark_js(const SourceText& source, SuiteResults& suite) {
    static const Regex result(
        R"(\s*([^\n]*?)\sx\s+([\d,.]+)\s+ops/sec\s+[^\s\d]*\s*([\d.]+)%\s+\(\d+\s+runs?\s+sampled\))");
    static const Regex start(R"(\sx\s+[\d,.]+\s+ops/sec)");
    if (source.text().find("sampled)") == std::string_view::npos) return;
    std::size_t end = 0;
    for (const Regex::Groups& found : result.find_all(source.text())) {
        if (start.is_in(found[1])) source.reject_line(found[1]);
        // Its commas part thousands, whatever the locale.
        std::string rate(found[2]);
        std::erase(rate, ',');
        char* rest = nullptr;
        const double per_second = std::strtod(rate.c_str(), &rest);
        if (*rest != '\0' || per_second <= 0) source.reject_line(found[2]);
        Reported& benchmark = suite.another({std::string(trim(found[1]))});
        benchmark.add("wall", 1 / per_second, "s");
        const double margin = source.number(found[3]) / 100;
        benchmark.state_interval("wall", 1 - margin, 1 + margin);
        end = end_of(found[0], source.text());
    }
    if (const Regex::Groups cut = start.find(source.text(), end); end > 0 && !cut.empty())
        source.reject_line(cut[0]);
}

}  // namespace regress::formats
