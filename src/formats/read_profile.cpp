#include "formats/read_profile.hpp"

#include "util/errors.hpp"
#include "util/regex.hpp"

namespace regress::formats {

Profile read_profile(std::string bytes, const std::string& file) {
    static const Regex json_start(R"(\s*(?:\{\s*["}]|\[\s*[{\]]))");
    const SourceText source(std::move(bytes), file);
    Profile profile =
        json_start.match_start(source.text()).empty()
            ? read_folded_stacks(source)
            : read_chrome_trace(JsonValue::parse(std::string(source.text()), file, advice_on_results));
    if (profile.total() <= 0)
        throw UsageError("{}: it holds no samples or timed events; give folded stacks or a Chrome trace",
                         file);
    return profile;
}

}  // namespace regress::formats
